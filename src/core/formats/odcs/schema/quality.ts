import {
  any,
  anyMapping,
  type Case,
  choice,
  each,
  either,
  list,
  named,
  number,
  type Shape,
  set,
  text,
  when,
} from '../../schema/shape.js';
import { OPERATORS } from '../thresholds.js';
import type { Parts } from './values.js';

export const CUSTOM_KEYS = { 'engine!': text, 'implementation!': either(text, anyMapping) };

export function qualityRules(parts: Parts): Shape {
  return list(
    named('qualityRule', () =>
      parts.section(
        {
          ...parts.id,
          type: choice('text library sql custom'),
          dimension: choice('accuracy completeness conformity consistency coverage timeliness uniqueness'),
          ...each('name description method severity unit businessImpact schedule scheduler'),
          ...parts.notes,
        },
        {
          cases: [...measuredRules(parts), when('type', choice('custom'), CUSTOM_KEYS)],
        },
      ),
    ),
  );
}

function measuredRules({ has }: Parts): Case[] {
  const operators = {
    ...each('mustBe mustNotBe', any),
    ...each('mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan mustBeLessOrEqualTo', number),
    ...each('mustBeBetween mustNotBeBetween', set(number, { min: 2, max: 2 })),
  };
  if (!has('3.1.0'))
    return [
      when('type', choice('library'), { 'rule!': text, ...operators }, { orAbsent: true }),
      when('type', choice('sql'), { 'query!': text }),
    ];
  const library = {
    'metric!': choice('nullValues missingValues invalidValues duplicateValues rowCount'),
    rule: text,
    arguments: anyMapping,
  };
  const one = { exactlyOneOf: OPERATORS };
  return [
    when('metric', any, { ...library, ...operators }, one),
    when('type', choice('library'), { ...library, ...operators }, one),
    when('type', choice('sql'), { 'query!': text, ...operators }, one),
  ];
}
