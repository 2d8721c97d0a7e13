// Builds whose code another program runs.
import type { Programming, Recipe } from '../../../model/recipe.js';
import type { Entry } from '../../entry.js';
import { readInput } from './transforming.js';
import { readJson } from './values.js';

function runnerFor(pattern: string, engine: string, language: string | undefined): string | undefined {
  if (pattern === 'multi-stage') return undefined;
  if (engine === 'dbt' || engine.startsWith('dbt-')) return 'dbt';
  if (engine === 'glue') return engine;
  if ((language === 'pyspark' || language === 'scala') && ['sql', 'python', 'spark', 'custom'].includes(engine))
    return 'spark';
  if (engine === 'python' || engine === 'custom') return engine;
  if (engine === 'spark' && language !== 'sql') return engine;
  return engine === 'sql' && (language === 'python' || language === 'r') ? 'python' : undefined;
}

export function readProgramming(build: Entry, pattern: string, engine: string): Programming | undefined {
  const properties = build.get('properties');
  const unstated = engine === 'python' ? engine : engine === 'custom' ? undefined : 'sql';
  const language = pattern === 'embedded-logic' ? (properties.get('language').text() ?? unstated) : undefined;
  const runner = runnerFor(pattern, engine, language);
  if (runner === undefined) return undefined;
  const keys = properties.keys().filter((key) => key !== 'sql');
  return {
    is: 'program',
    runner,
    options: Object.fromEntries(keys.map((key) => [key, readJson(properties.get(key))])),
    repository: build.get('repository').text(),
    language,
    text: properties.get('sql').asWritten().text(),
    // A variable of dbt's may have any name.
    inputs: (runner === 'dbt' ? [] : ['parameters', 'vars'])
      .map((key) => properties.dig(key, 'inputs'))
      .flatMap((inputs) => (inputs.isList ? inputs.items().map(readInput) : [])),
    models: [],
  };
}

export function writesInPlace(build: Entry, work: Recipe['work'], engine: string): boolean {
  if (work.is === 'program')
    return ['dbt', 'glue'].includes(work.runner) || build.dig('labels', 'writes').asWritten().text() === 'in-place';
  const block = build.dig('properties', engine);
  if (engine === 'kafka-connect')
    return block.get('sink_connector_config').exists || block.get('iceberg_sink_enabled').flag() === true;
  // A server of Airbyte's sends the rows to a destination of its own.
  return engine === 'airbyte' && (block.dig('deployment', 'mode').text() ?? 'embedded') !== 'embedded';
}
