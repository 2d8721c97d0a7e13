import { createContext } from 'preact';

/** Who looks, and the way to the form for an operator's token. */
export const Viewer = createContext({ isOperator: false, offerToken: (): void => undefined });
