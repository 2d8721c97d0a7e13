import { useLayoutEffect } from 'preact/hooks';
import { keepToken } from '../live/session.js';
import { TokenForm } from './token-form.js';

/** `refusal` is why the token that was kept is no longer good. */
export function SignIn({ refusal }: { readonly refusal: string | null }) {
  useLayoutEffect(() => {
    document.title = 'Sign in · fluid';
  }, []);
  return (
    <main class="sign-in card">
      <h1>Sign in to fluid</h1>
      {refusal !== null && <p class="fault">You were signed out. {refusal}</p>}
      <p class="quiet">
        This server asks for a bearer token: the shared one, a JWT, or an operator’s (<code>FLUID_OPERATOR_TOKEN</code>
        ).
      </p>
      <TokenForm>
        {refusal !== null && (
          <button type="button" onClick={() => keepToken(null)}>
            Forget the old token
          </button>
        )}
      </TokenForm>
    </main>
  );
}
