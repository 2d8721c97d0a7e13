// Which build answers for the metrics of each model under `machineLearning`.
import type { Recipe, TrainedModel } from '../../../model/recipe.js';
import { listed } from '../../../model/wording.js';
import type { Entry } from '../../entry.js';
import { readNumber, unenforced } from './values.js';

const REPORTING = ['python', 'custom', 'spark'];

function readModel(model: Entry): TrainedModel {
  const thresholds = model.dig('validation', 'thresholds');
  const names = new Set([...model.dig('validation', 'metrics').texts(), ...thresholds.keys()]);
  return {
    name: model.get('name').text() ?? '',
    metrics: [...names].map((name) => ({ name, least: readNumber(thresholds.get(name)) })),
  };
}

/** The build that the model's label `build` names, or else the last one that can report metrics. */
function trainerOf(model: Entry, recipes: readonly Recipe[]): Recipe | undefined {
  const able = recipes.filter(({ work }) => work.is === 'program' && REPORTING.includes(work.runner));
  const label = model.dig('labels', 'build');
  const named = able.find(({ id }) => id === label.text());
  if (label.exists && named === undefined && able.length > 0)
    label.report('invalid-value', `It must name a build that can report metrics: ${listed(able.map(({ id }) => id))}.`);
  return named ?? able.at(-1);
}

/** `recipe` is one of `recipes`. */
export function withModels(recipe: Recipe, recipes: readonly Recipe[], learning: Entry): Recipe {
  const { work } = recipe;
  const isOff = learning.get('enabled').flag() === false;
  const judged = learning
    .get('models')
    .items()
    .filter((model) => readModel(model).metrics.length > 0);
  const own = judged.filter((model) => !isOff && trainerOf(model, recipes) === recipe);
  const reason = isOff
    ? 'machineLearning.enabled is false.'
    : 'Only a build of Python, of Spark code or of a custom command reports metrics.';
  const unheld = judged
    .filter((model) => isOff || trainerOf(model, recipes) === undefined)
    .flatMap((model) => unenforced(model.get('validation'), reason));
  return {
    ...recipe,
    work: work.is === 'program' ? { ...work, models: own.map(readModel) } : work,
    unenforced: [...recipe.unenforced, ...unheld],
  };
}
