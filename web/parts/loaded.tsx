import type { ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';
import type { Live } from '../live/use-live.js';
import { Viewer } from '../shell/viewer.js';

export const Empty = ({ children }: { readonly children: ComponentChildren }) => <p class="empty">{children}</p>;

/** `what` is the subject of "… for operators", with its verb. */
export function ForOperators({ what }: { readonly what: string }) {
  const { offerToken } = useContext(Viewer);
  return (
    <p class="withheld plain">
      {what} for operators.{' '}
      <button type="button" class="link" onClick={offerToken}>
        Enter an operator’s token
      </button>
    </p>
  );
}

interface Props<T> {
  readonly live: Live<T>;
  readonly children: (value: T) => ComponentChildren;
}

/** An answer once it is there, or why it is not. That the server is lost is said once, for the whole page. */
export function Loaded<T>({ live: { value, failure }, children }: Props<T>) {
  if (value === undefined)
    return failure ? (
      <p class="fault" role="alert">
        {failure.detail}
      </p>
    ) : (
      <p class="empty waiting">Loading…</p>
    );
  return (
    <>
      {failure && <p class="fault behind">This could not be refreshed. {failure.detail}</p>}
      {children(value)}
    </>
  );
}
