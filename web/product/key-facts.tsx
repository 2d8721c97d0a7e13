import type { RuntimeView } from '../../src/core/model/runtime-view.js';
import { Badge } from '../parts/badge.js';
import { period } from '../parts/format.js';
import { Ago, Fact, Outward, Quiet } from '../parts/values.js';

export function KeyFacts({ view }: { readonly view: RuntimeView }) {
  const { product, freshness, schema, observability, authored_contract: contract, links } = view;
  const { status, observed_at: newest } = freshness.current;
  const run = observability.run_history.latest_run;
  const commit = <code title={contract.provenance.commit_sha}>{contract.provenance.commit_sha.slice(0, 7)}</code>;
  const { url, others = {} } = observability.docs;
  const docs = Object.entries(url && Object.keys(others).length === 0 ? { docs: url } : others);
  return (
    <dl class="card facts">
      <Fact name="Owner">
        {product.owner.name ?? <Quiet>Unknown</Quiet>}
        <small>{product.owner.email}</small>
      </Fact>
      <Fact name="Freshness">
        <Badge word={status} /> {newest && <Ago at={newest} />}
        <small>
          {freshness.expectation.max_age
            ? `At most ${period(freshness.expectation.max_age)} old`
            : 'No limit is stated'}
        </small>
      </Fact>
      <Fact name="Last run">
        {run ? (
          [<Badge key="state" word={run.status} />, ' ', <Ago key="at" at={run.started_at} />]
        ) : (
          <Quiet>None recorded</Quiet>
        )}
        <small>{run?.build && `Build ${run.build}`}</small>
      </Fact>
      <Fact name="Last checked or loaded">
        {schema.observed_at ? <Ago at={schema.observed_at} /> : <Quiet>Unknown</Quiet>}
      </Fact>
      <Fact name="Revision">
        {contract.revision ?? 'Unknown'}, at commit{' '}
        {links.authored_contract ? <Outward to={links.authored_contract}>{commit}</Outward> : commit}
        <small>
          Promoted <Ago at={contract.provenance.promoted_at} /> by {contract.provenance.promoter}
        </small>
      </Fact>
      {docs.length > 0 && (
        <Fact name="Docs">
          <span class="row">
            {docs.map(([name, address]) => (
              <Outward key={name} to={address}>
                {name}
              </Outward>
            ))}
          </span>
        </Fact>
      )}
    </dl>
  );
}
