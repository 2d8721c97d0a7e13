// Whether a file in a folder is meant as a contract. A broken one must be too, so this does not parse.

const CONTRACT_NAME = /(^|[\\/.])(fluid|odcs|olc|(data)?contract)\.+(ya?ml|json)$/i;
const SIGN = `(?:fluidVersion["']?\\s*:\\s*["']?\\d|kind["']?\\s*:\\s*["']?DataContract\\b|apiVersion["']?\\s*:\\s*["']?v3\\.\\d\\.\\d|exposes["']?\\s*:\\s*[-[])`;
/** At the top level of YAML, a key starts its line. */
const IN_YAML = new RegExp(`^\\ufeff?["']?${SIGN}`, 'm');
const IN_JSON = new RegExp(`^\\s*\\{(?:[\\s\\S]*?[\\s,])??["']?${SIGN}`);

const [HAS_INFO, HAS_MODEL] = ['info', 'model'].map((key) => new RegExp(`^\\ufeff?["']?${key}["']?\\s*:`, 'm'));

export function looksLikeLakeLogic(text: string): boolean {
  return /^\s*\{/.test(text)
    ? /"info"\s*:\s*\{/.test(text) && /"model"\s*:\s*\{\s*"(fields|grain)/.test(text)
    : Boolean(HAS_INFO?.test(text) && HAS_MODEL?.test(text));
}

export function isNamedAsContract(file: string): boolean {
  return CONTRACT_NAME.test(file);
}

export function looksLikeContract(file: string, text: string): boolean {
  const isSchema = /^\s*\{\s*"\$schema"\s*:\s*"https?:\/\/json-schema\.org/.test(text);
  return !isSchema && (isNamedAsContract(file) || IN_YAML.test(text) || IN_JSON.test(text) || looksLikeLakeLogic(text));
}
