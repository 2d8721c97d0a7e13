// The entries of an egress allow-list. What passes here is fit to be written into a firewall's rules.
import ipaddr from 'ipaddr.js';

/** Without a port, every port and protocol. With one, TCP to it. */
export type Egress =
  | { readonly is: 'network'; readonly cidr: string; readonly port: number | undefined }
  | { readonly is: 'name' | 'wildcard'; readonly host: string; readonly port: number | undefined };

const ENTRY = /^(?:(https?):\/\/)?(?:\[([^\]]+)\]|([^:]+))(?::(\d{1,5}))?$/;
const HOST = /^(\*\.)?(?:[a-z\d][\w-]{0,62}\.)*[a-z][\w-]{0,62}$/;
const PORTS: Readonly<Record<string, number>> = { http: 80, https: 443 };

function networkOf(written: string): string | undefined {
  const [, address = '', bits] = /^([\da-f.:]+)(?:\/(\d{1,3}))?$/.exec(written) ?? [];
  const isFour = ipaddr.IPv4.isValidFourPartDecimal(address);
  if (!isFour && !ipaddr.IPv6.isValid(address)) return undefined;
  const most = isFour ? 32 : 128;
  const length = Number(bits ?? most);
  if (length > most) return undefined;
  return `${(isFour ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(`${address}/${length}`)}/${length}`;
}

export function parseEgress(entry: string): Egress | undefined {
  const written = entry.toLowerCase().replace(/\/$/, '');
  const bare = networkOf(written);
  if (bare) return { is: 'network', cidr: bare, port: undefined };
  const [, scheme = '', inBrackets, host = '', digits] = ENTRY.exec(written) ?? [];
  const port = digits === undefined ? PORTS[scheme] : Number(digits);
  if (port === 0 || (port ?? 0) > 65_535) return undefined;
  const cidr = networkOf(inBrackets ?? host);
  if (cidr) return { is: 'network', cidr, port };
  return HOST.test(host) ? { is: host.startsWith('*') ? 'wildcard' : 'name', host, port } : undefined;
}
