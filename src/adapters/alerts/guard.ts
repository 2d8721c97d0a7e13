// A contract names its webhook, so it must not be able to reach what only this machine can.
import ipaddr from 'ipaddr.js';
import type { HostAddress } from '../../api/http.js';
import { FluidError } from '../../core/diagnostics/errors.js';

export const ALLOW_VARIABLE = 'FLUID_WEBHOOK_ALLOW';

export type Resolver = (host: string) => Promise<readonly HostAddress[]>;

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');
/** Azure's host agent is local to each machine, although its address is a public one. */
const AZURE_HOST = '168.63.129.16';

/** An IPv6 address may be a way to write an IPv4 one. */
function unwrapped(written: string): Address {
  const address = ipaddr.process(written);
  const isTranslated = address instanceof ipaddr.IPv6 && address.match(NAT64);
  return isTranslated ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

function isPublic(address: Address): boolean {
  if (address.range() !== 'unicast') return false;
  return address instanceof ipaddr.IPv6 ? address.match(GLOBAL_IPV6) : address.toString() !== AZURE_HOST;
}

function covers(entry: string, address: Address): boolean {
  if (!ipaddr.isValidCIDR(entry)) return ipaddr.isValid(entry) && `${unwrapped(entry)}` === `${address}`;
  const [base, bits] = ipaddr.parseCIDR(entry);
  return base.kind() === address.kind() && address.match(base, bits);
}

/** Gives a host's addresses if each is public or allowed. `allowed` lists names, addresses and ranges, with commas. */
export function createGuard(allowed: string | undefined, resolve: Resolver): Resolver {
  const entries = (allowed ?? '').toLowerCase().split(/[\s,]+/);
  const passes = (address: Address): boolean => isPublic(address) || entries.some((entry) => covers(entry, address));
  return async (host) => {
    const addresses = ipaddr.isValid(host)
      ? [{ address: host, family: host.includes(':') ? 6 : 4 }]
      : await resolve(host);
    if (entries.includes(host) || addresses.every(({ address }) => passes(unwrapped(address)))) return addresses;
    throw new FluidError(
      'access-denied',
      `The webhook leads to a private, loopback or link-local address. To allow it, list its host or range in ${ALLOW_VARIABLE}.`,
    );
  };
}
