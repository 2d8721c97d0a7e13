import { render } from 'preact';
import { startBeating } from './live/beat.js';
import { App } from './shell/app.js';
import { followLinks } from './shell/place.js';
import { listenForSearchKey } from './shell/search-key.js';

followLinks();
listenForSearchKey();
startBeating();
render(<App />, document.body.appendChild(document.createElement('div')));
