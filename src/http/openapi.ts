// The OpenAPI document of the routes.
import { z } from 'zod';
import answers from '../../schemas/http-api.v0.schema.json';
import type { Route } from './route.js';

const PLACEHOLDERS: Readonly<Record<string, string>> = {
  id: "A product's id, which stands for its highest major version, or `id@1`",
  number: "A promotion's number",
};

const content = (type: string, name: string) => ({
  content: { [type]: { schema: { $ref: `#/components/schemas/${name}` } } },
});

function operationOf({ id, method, path, summary, input, answer, isForOperators }: Route): object {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => ({
    ...{ name, in: 'path', required: true },
    description: PLACEHOLDERS[name],
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(schema.properties ?? {}).map(([name, own]) => ({ name, in: 'query', schema: own }));
  return {
    operationId: id,
    summary,
    ...(isForOperators && { description: 'For operators only.' }),
    parameters: method === 'get' ? [...inPath, ...inQuery] : inPath,
    ...(method === 'post' && { requestBody: { content: { 'application/json': { schema } } } }),
    responses: {
      200: { description: 'The answer', ...content('application/json', answer) },
      ...(method === 'get' && { 304: { description: 'It still has the ETag of If-None-Match' } }),
      default: { description: 'A problem', ...content('application/problem+json', 'Problem') },
    },
  };
}

export function openApiOf(routes: readonly Route[], base: string, version: string, needsToken: boolean): object {
  const { Answers: _, ...definitions } = answers.definitions;
  return {
    openapi: '3.1.0',
    info: { title: 'fluid-contracts', summary: 'Promoted data products and their live status', version },
    paths: Object.fromEntries(routes.map((route) => [base + route.path, { [route.method]: operationOf(route) }])),
    security: needsToken ? [{ bearer: [] }] : [{}, { bearer: [] }],
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      schemas: JSON.parse(JSON.stringify(definitions).replaceAll('"#/definitions/', '"#/components/schemas/')),
    },
  };
}
