import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Policies, ProductPage } from '../../src/core/model/http-api.js';
import { routeOf } from '../live/ask.js';
import { useLive } from '../live/use-live.js';
import { ForOperators } from '../parts/loaded.js';
import { go } from '../shell/place.js';
import { Viewer } from '../shell/viewer.js';
import { addressOfQuestion, type Question, questionIn } from './question.js';

const ACTIONS = ['query', 'explain', 'discover'];
const TEXTS = ['action', 'model', 'use_case', 'principal', 'approve'] as const;

interface FieldProps {
  readonly label: string;
  readonly name: (typeof TEXTS)[number];
  readonly example: string;
  readonly list?: string;
}

const Field = ({ label, name, example, list }: FieldProps) => (
  <label class="field">
    {label}
    <input
      name={name}
      placeholder={`e.g. ${example}`}
      list={list}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
    />
  </label>
);

const optionsOf = (values: readonly string[]) =>
  [...new Set(values)].filter(Boolean).map((value) => (
    <option key={value} value={value}>
      {value}
    </option>
  ));

export function QuestionForm({ asked }: { readonly asked: Question }) {
  const { isOperator } = useContext(Viewer);
  const form = useRef<HTMLFormElement>(null);
  const [{ product, asset }, choose] = useState({ product: asked.product, asset: asked.asset });
  const products = useLive<ProductPage>('/products?limit=1000', { lastsFor: 60_000 }).value;
  const policies = useLive<Policies>(product ? routeOf(product, 'policies') : null).value;

  // The fields keep what is typed until the address changes, as it does when one goes back.
  useLayoutEffect(() => {
    choose({ product: asked.product, asset: asked.asset });
    for (const input of form.current?.querySelectorAll('input') ?? []) {
      const name = TEXTS.find((each) => each === input.name);
      if (name) input.value = [asked[name]].flat().join(', ');
      else input.checked = asked.accept_degraded;
    }
  }, [JSON.stringify(asked)]);

  function submit(event: Event): void {
    event.preventDefault();
    if (form.current) go(addressOfQuestion(questionIn(new FormData(form.current))));
  }

  return (
    <form ref={form} class="card question stack" aria-label="Question" onSubmit={submit}>
      <label class="field">
        Product
        <select
          name="product"
          required
          value={product}
          onChange={({ currentTarget }) => choose({ product: currentTarget.value, asset: '' })}
        >
          <option value="">Choose a product</option>
          {optionsOf([...(products?.products ?? []).map(({ ref }) => ref), product])}
        </select>
      </label>
      {products?.next && <p class="quiet small">These are the first 1,000. Ask about another from its own page.</p>}
      <div class="pair">
        <label class="field">
          Asset
          <select
            name="asset"
            value={asset}
            onChange={({ currentTarget }) => choose({ product, asset: currentTarget.value })}
          >
            <option value="">All served</option>
            {optionsOf([...(policies?.assets ?? []).map((each) => each.asset), asset])}
          </select>
        </label>
        <Field label="Action" name="action" example="query" list="actions" />
        <Field label="Model" name="model" example="my-model" />
        <Field label="Use case" name="use_case" example="analysis" />
      </div>
      <datalist id="actions">
        {optionsOf([...ACTIONS, ...Object.keys(policies?.agent_permissions.action_tiers ?? {})])}
      </datalist>
      <fieldset class="stack" disabled={!isOperator}>
        <legend>What its token or an operator would vouch for. Lists take commas.</legend>
        <Field label="Principals" name="principal" example="user:ana, group:finance" />
        <Field label="Approved actions" name="approve" example="query" />
        <label class="check">
          <input type="checkbox" name="accept_degraded" value="true" />A person accepts degraded data
        </label>
      </fieldset>
      {!isOperator && <ForOperators what="You ask as yourself. Asking as another caller is" />}
      <button type="submit" class="primary">
        Ask
      </button>
    </form>
  );
}
