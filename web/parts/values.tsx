// Single values, each of which may be unknown.
import type { ComponentChildren } from 'preact';
import { beat } from '../live/beat.js';
import { useStore } from '../live/store.js';
import { productAddress } from '../shell/place.js';
import { ago, fullTime, number, shortTime } from './format.js';

export const Quiet = ({ children }: { readonly children: ComponentChildren }) => <span class="quiet">{children}</span>;

export const Count = ({ of }: { readonly of: number | null | undefined }) =>
  typeof of === 'number' ? number(of) : <Quiet>unknown</Quiet>;

export function Ago({ at }: { readonly at: string }) {
  useStore(beat);
  return (
    <time dateTime={at} title={fullTime(at)}>
      {ago(at, Date.now())}
    </time>
  );
}

export const When = ({ at }: { readonly at: string }) => (
  <time dateTime={at} title={fullTime(at)}>
    {shortTime(at)}
  </time>
);

export function Tags({ of, none = 'None' }: { readonly of: readonly string[]; readonly none?: string }) {
  if (of.length === 0) return <Quiet>{none}</Quiet>;
  return (
    <span class="tags">
      {of.map((word) => (
        <span key={word} class="tag">
          {word}
        </span>
      ))}
    </span>
  );
}

/** The end of a run's id, since those of one day start alike. */
export const RunId = ({ of }: { readonly of: string }) => (
  <code class="whole" title={of}>
    …{of.slice(-8)}
  </code>
);

export const ProductLink = ({ to }: { readonly to: string }) => <a href={productAddress(to)}>{to}</a>;

/** An address from a contract is a link only if it is http or https. Any other is shown as the text that it is. */
export function Outward({ to, children = to }: { readonly to: string; readonly children?: ComponentChildren }) {
  if (!/^https?:\/\//i.test(to)) return <span>{children === to ? to : [children, `: ${to}`]}</span>;
  return (
    <a href={to} rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function Fact({ name, children }: { readonly name: string; readonly children: ComponentChildren }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
