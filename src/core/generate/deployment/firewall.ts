// The shell script that holds a network stack to an allow-list, with nftables.
import type { Egress } from './egress.js';

/** Looks the names up, and allows each address for ten minutes from when it was last given. */
const KEEP_UP = `seen=''
while :; do
  now=$(date +%s)
  seen=$({
    echo "$seen"
    index=0
    for name in "$@"; do
      getent ahosts "$name" | awk -v now="$now" -v set="name$index" '{ print now, set ($1 ~ /:/ ? "_ip6" : "_ip"), $1 }'
      index=$((index + 1))
    done
  } | awk -v now="$now" '$1 > now - 600 { last[$2 " " $3] = $1 } END { for (each in last) print last[each], each }')
  {
    echo "$flush"
    echo "$seen" | awk 'NF { print "add element inet egress", $2, "{", $3, "}" }'
  } | nft -f - || true
  touch "$READY"
  sleep 5
done`;

/**
 * `output` holds the programs that share the stack. `forward` holds the pods of a cluster that runs in it, and leaves
 * the cluster free to pull images. The script makes the file `$READY` once the rules stand.
 */
export function firewallScript(entries: readonly Egress[], hook: 'output' | 'forward'): string {
  const names = entries.flatMap((entry) => (entry.is === 'name' ? [entry] : []));
  const sets = names.flatMap(({ port }, index) =>
    (['ip', 'ip6'] as const).map((family) => ({ set: `name${index}_${family}`, family, port })),
  );
  const allow = (family: string, to: string, port: number | undefined): string =>
    `${family} daddr ${to}${port === undefined ? '' : ` tcp dport ${port}`} accept`;
  const rules = [
    `type filter hook ${hook} priority 0; policy drop;`,
    `oifname "${hook === 'output' ? 'lo' : 'cni0'}" accept`,
    'ct state established,related accept',
    'icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert, nd-router-solicit } accept',
    'meta l4proto { tcp, udp } th dport 53 accept',
    ...entries.flatMap((entry) =>
      entry.is === 'network' ? [allow(entry.cidr.includes(':') ? 'ip6' : 'ip', entry.cidr, entry.port)] : [],
    ),
    ...sets.map(({ family, set, port }) => allow(family, `@${set}`, port)),
    'meta l4proto tcp reject with tcp reset',
  ];
  return [
    'set -eu',
    "nft -f - <<'RULES'",
    'table inet egress {',
    ...sets.map(({ set, family }) => `  set ${set} { type ${family === 'ip' ? 'ipv4' : 'ipv6'}_addr; }`),
    '  chain leaving {',
    ...rules.map((rule) => `    ${rule}`),
    '  }',
    '}',
    'RULES',
    `flush='${sets.map(({ set }) => `flush set inet egress ${set};`).join(' ')}'`,
    `set -- ${names.map(({ host }) => host).join(' ')}`.trim(),
    KEEP_UP,
    '',
  ].join('\n');
}
