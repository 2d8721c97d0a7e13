import type { ComponentChildren } from 'preact';

/** By anchor, in the order of the page. */
const SECTIONS = {
  schema: 'Schema',
  rules: 'Rules',
  samples: 'Failing samples',
  incidents: 'Incidents',
  runs: 'Runs',
  rejected: 'Rejected rows',
  revisions: 'Revisions',
  metrics: 'Metrics',
  policy: 'Policy',
  lineage: 'Lineage',
};

interface Props {
  readonly id: keyof typeof SECTIONS;
  /** Stands beside the heading. */
  readonly note?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Section({ id, note, children }: Props) {
  return (
    <section id={id} class="card" aria-labelledby={`${id}-title`} tabIndex={-1}>
      <div class="card-head">
        <h2 id={`${id}-title`}>
          <a href={`#${id}`}>{SECTIONS[id]}</a>
        </h2>
        {note && <p class="quiet">{note}</p>}
      </div>
      {children}
    </section>
  );
}

export function SectionLinks() {
  return (
    <nav class="sections" aria-label="Sections">
      {Object.entries(SECTIONS).map(([id, name]) => (
        <a key={id} href={`#${id}`}>
          {name}
        </a>
      ))}
    </nav>
  );
}
