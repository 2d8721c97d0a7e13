import { useLayoutEffect, useRef } from 'preact/hooks';
import { TokenForm } from './token-form.js';

export function OperatorDialog({ onClose }: { readonly onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="sign-in card" aria-labelledby="operator-title" onClose={onClose}>
      <h2 id="operator-title">Sign in as an operator</h2>
      <p class="quiet">
        Operators see failing rows, counts, revisions and hidden columns. Enter the server’s{' '}
        <code>FLUID_OPERATOR_TOKEN</code>, or a JWT of someone in <code>--operators</code>.
      </p>
      <TokenForm needsOperator>
        <button type="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
      </TokenForm>
    </dialog>
  );
}
