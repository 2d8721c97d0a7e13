import type { LineageNode } from '../../src/core/model/http-api.js';
import { Mark, toneOf } from '../parts/badge.js';
import { capitalised } from '../parts/format.js';
import { productAddress } from '../shell/place.js';
import { BOX } from './layout.js';

interface Props {
  readonly node: LineageNode;
  readonly x: number;
  readonly y: number;
  /** The refs that it reads, for those who cannot see the arrows. */
  readonly reads: readonly string[];
  readonly isFocus: boolean;
  readonly onPoint: (ref: string | null) => void;
}

const cut = (text: string, most: number): string =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join('')}…` : text;

export function Node({ node: { ref, name, status, reason }, x, y, reads, isFocus, onPoint }: Props) {
  const [tone, word] = [toneOf(status), status ?? 'not promoted'];
  const id = name && name !== ref ? ref : '';
  const about = [`${name || ref} (${ref}) is ${word}.`, reason, reads.length > 0 && `It reads ${reads.join(', ')}.`];
  const title = <title>{about.filter(Boolean).join('\n')}</title>;
  const face = (
    <g transform={`translate(${x} ${y})`}>
      <rect {...BOX} rx="7" />
      <Mark tone={tone} x={11} y={31} />
      <svg width={BOX.width - 8} height={BOX.height} aria-hidden="true">
        <text class="name" x="11" y="22">
          {cut(name || ref, 25)}
        </text>
        <text x="30" y="42">
          <tspan class="word">{capitalised(word)}</tspan>
          {id && <tspan dx="3"> {cut(id, 26 - word.length)}</tspan>}
        </text>
      </svg>
    </g>
  );
  if (status === null)
    return (
      // biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: a group of shapes is not interactive.
      <g class="node absent" data-tone={tone} role="img">
        {title}
        {face}
      </g>
    );
  return (
    <a
      class="node"
      href={productAddress(ref)}
      data-tone={tone}
      aria-current={isFocus ? 'true' : undefined}
      onPointerEnter={() => onPoint(ref)}
      onPointerLeave={() => onPoint(null)}
      onFocus={() => onPoint(ref)}
      onBlur={() => onPoint(null)}
    >
      {title}
      {face}
    </a>
  );
}
