import { useContext, useState } from 'preact/hooks';
import type { Revisions, RevisionText } from '../../src/core/model/http-api.js';
import type { Revision } from '../../src/core/model/promotion.js';
import type { RuntimeView } from '../../src/core/model/runtime-view.js';
import { routeOf } from '../live/ask.js';
import { type Live, useLive } from '../live/use-live.js';
import { ForOperators, Loaded } from '../parts/loaded.js';
import { ScrollBox } from '../parts/table.js';
import { Outward, Quiet, When } from '../parts/values.js';
import { Viewer } from '../shell/viewer.js';
import { Section } from './section.js';

function ContractText({ product, number }: { readonly product: string; readonly number: number }) {
  const live = useLive<RevisionText>(routeOf(product, `revisions/${number}`), { lastsFor: Infinity });
  return (
    <Loaded live={live}>
      {({ text, repository, path }) => (
        <>
          <p class="empty">
            <code>{path}</code> {repository && ['in ', <Outward key="repository" to={repository} />]}
          </p>
          <ScrollBox label={`The contract at revision ${number}`} kind="text">
            <pre>{text}</pre>
          </ScrollBox>
        </>
      )}
    </Loaded>
  );
}

function RevisionRow({ product, revision }: { readonly product: string; readonly revision: Revision }) {
  const { number, version, is_served, restores, commit_sha, promoted_at, promoter } = revision;
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <strong>Revision {number}</strong>
        {is_served && <span class="tag">served</span>}
        {restores !== null && <span class="tag">rollback to {restores}</span>}
        {version && <span>Version {version}</span>}
        <code title={commit_sha}>{commit_sha.slice(0, 7)}</code>
        <Quiet>
          <When at={promoted_at} /> by {promoter}
        </Quiet>
      </summary>
      {isOpen && <ContractText product={product} number={number} />}
    </details>
  );
}

interface Props {
  readonly product: string;
  readonly view: RuntimeView;
  readonly live: Live<Revisions>;
}

export function RevisionList({ product, view: { authored_contract, compatibility }, live }: Props) {
  const { isOperator } = useContext(Viewer);
  const remarks = [
    ...(authored_contract.provenance.validation.warnings ?? []).map((warning) => `a warning: ${warning}`),
    ...(compatibility.waived_changes ?? []).map((change) => `a waived breaking change: ${change}`),
  ];
  return (
    <Section id="revisions" note={isOperator && 'Open one to read its contract'}>
      {isOperator ? (
        <Loaded live={live}>
          {({ revisions }) =>
            revisions.map((revision) => <RevisionRow key={revision.number} product={product} revision={revision} />)
          }
        </Loaded>
      ) : (
        <ForOperators what="Revisions are" />
      )}
      {remarks.map((remark) => (
        <p key={remark} class="withheld">
          The served one was promoted with {remark}
        </p>
      ))}
    </Section>
  );
}
