import { session } from '../live/session.js';
import { useStore } from '../live/store.js';
import { Frame } from './frame.js';
import { SignIn } from './sign-in.js';

/** Another token starts everything anew, so that nothing of an operator's stays after signing out. */
export function App() {
  const { token, refusal } = useStore(session);
  return refusal === null ? <Frame key={token} /> : <SignIn refusal={token === null ? null : refusal} />;
}
