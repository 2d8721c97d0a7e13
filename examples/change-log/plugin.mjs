import { changeLogRunner } from './change-log-runner.mjs';

/** @type {import('fluid-contracts/api').Plugin} */
export default { name: 'change-log', apiVersion: '1.0', runners: [changeLogRunner] };
