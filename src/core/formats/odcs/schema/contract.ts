// ODCS, version by version. 3.0.0 and 3.0.1 are held to the shape of 3.0.2.
import { ODCS_VERSIONS } from '../../identify.js';
import {
  choice,
  closed,
  dateTime,
  day,
  dictionary,
  each,
  editionOf,
  either,
  list,
  named,
  number,
  open,
  type Shape,
  text,
} from '../../schema/shape.js';
import { object } from './object.js';
import { server } from './server.js';
import { context, type Parts, partsOf, singleValue } from './values.js';

export function odcsShape(version: string): Shape {
  const parts = partsOf(editionOf(version));
  const { section, id, custom, has } = parts;
  const role = named('role', () =>
    section({ ...id, ...each('role! description access firstLevelApprovers secondLevelApprovers'), ...custom }),
  );
  return closed({
    'apiVersion!': choice(...ODCS_VERSIONS.map((each) => `v${each}`)),
    'kind!': choice('DataContract'),
    ...each(`id! version! name tenant domain dataProduct slaDefaultElement ${has('3.2.0') ? 'status' : 'status!'}`),
    description: open({ ...each('purpose usage limitations'), ...parts.definitions, ...custom }),
    schema: list(named('object', () => object(parts))),
    servers: list(named('server', () => server(parts, role))),
    slaProperties: serviceLevels(parts),
    team: named('team', () => team(parts)),
    roles: list(role),
    support: list(
      section({
        ...id,
        ...each(`channel! ${has('3.1.0') ? 'url' : 'url!'} description tool scope invitationUrl`),
        ...parts.keys('3.1.0', custom),
      }),
    ),
    price: section({ ...id, priceAmount: number, ...each('priceCurrency priceUnit') }),
    contractCreatedTs: dateTime,
    ...parts.keys('3.2.0', { context: context(parts) }),
    ...parts.notes,
  });
}

/** What a FLUID contract may hold under `extensions.fluidContracts`. */
export const odcsPart = named('odcsPart', () => {
  const parts = partsOf(editionOf('3.2.0'));
  return closed({ exposes: dictionary(object(parts)), slaProperties: serviceLevels(parts), original: list(open({})) });
});

function serviceLevels(parts: Parts): Shape {
  return list(
    parts.section({
      ...parts.id,
      ...each('property! unit element driver'),
      ...each('value! valueExt', singleValue),
      ...parts.keys('3.1.0', each('description scheduler schedule')),
      ...parts.keys('3.2.0', { ...parts.custom, ...parts.definitions }),
    }),
  );
}

function team(parts: Parts): Shape {
  const person = { ...each('name description role replacedByUsername'), ...each('dateIn dateOut', day) };
  if (!parts.has('3.1.0')) return list(open({ username: text, ...person }));
  const members = list(closed({ ...parts.id, 'username!': text, ...person, ...parts.notes }));
  return either(closed({ ...parts.id, ...each('name description'), members, ...parts.notes }), members);
}
