import { refresh } from '../live/beat.js';
import { useConnection } from '../live/connection.js';
import { clockTime } from '../parts/format.js';

/** While this is on the page, the style sheet takes the colour out of every status. */
export function Outage() {
  const { answeredAt, trouble } = useConnection();
  if (trouble === undefined) return null;
  return (
    <div class="outage" role="alert">
      <p>
        <strong>{trouble}</strong>{' '}
        {answeredAt !== undefined && `What you see is as of ${clockTime(answeredAt)}, and may no longer be true.`}
      </p>
      <button type="button" onClick={refresh}>
        Try again
      </button>
    </div>
  );
}
