// What `spark-submit` is given to run: a file of the repository, or a driver around the contract's own code.
import { delimiter } from 'node:path';
import type { RunContext } from '../../../../api/index.js';
import { firstFile, modelOf, noModel } from '../code/repository.js';
import { refuse } from '../code/settings.js';
import { type Submission, sparkProgram } from './submission.js';

export interface Application {
  readonly origin: string | undefined;
  /** The last arguments of `spark-submit`, but for the user's own. */
  prepare(): Promise<string[]>;
}

/** Its first argument is a file of Python or of SQL. */
const PYTHON_DRIVER = `import json, os, runpy, sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
for name, path in json.loads(os.environ["FLUID_INPUTS"]).items():
    spark.read.parquet(path).createOrReplaceTempView("\`" + name.replace("\`", "\`\`") + "\`")
del sys.argv[0]
if sys.argv[0].endswith(".sql"):
    with open(sys.argv[0], encoding="utf-8") as query:
        rows = spark.sql(query.read(), args=json.loads(os.environ["FLUID_PARAMETERS"]))
    if os.environ["FLUID_SPARK_LANDS"]:
        rows.write.parquet(os.environ["FLUID_OUTPUT"])
else:
    sys.path.insert(0, os.getcwd())
    runpy.run_path(sys.argv[0], {"spark": spark}, "__main__")
`;

/** On one line, so that the compiler's line numbers are those of the user's text. */
const SCALA_OPENING = [
  'object FluidBuild { def main(args: Array[String]): Unit = {',
  'val spark = org.apache.spark.sql.SparkSession.builder().getOrCreate();',
  'new com.fasterxml.jackson.databind.ObjectMapper().readValue(sys.env("FLUID_INPUTS"), classOf[java.util.Map[String, String]])',
  '.forEach((name, path) => spark.read.parquet(path).createOrReplaceTempView("`" + name.replace("`", "``") + "`"));',
  'import spark.implicits._; locally {',
].join(' ');

const driving = async ({ privateFile }: RunContext, file: string): Promise<string[]> => [
  await privateFile('fluid_driver.py', PYTHON_DRIVER),
  file,
];

/** Spark comes with the compiler. Its shell is no way to run a script, since it exits with 0 after an error. */
async function compiled(context: RunContext, folder: string, text: string, submission: Submission): Promise<string[]> {
  const source = await context.privateFile('FluidBuild.scala', `${SCALA_OPENING} ${text}\n}; spark.stop() } }\n`);
  const jar = `${context.scratchPath()}.jar`;
  const classpath = submission.settings.texts('jars').join(delimiter) || '.';
  await context.runToEnd(
    {
      ...(await sparkProgram(context, 'spark-class', submission.isLocal)),
      args: ['scala.tools.nsc.Main', '-usejavacp', '-encoding', 'UTF-8', '-classpath', classpath, '-d', jar, source],
      label: 'The Scala compiler',
      folder,
    },
    { logsOutput: true },
  );
  return ['--class', 'FluidBuild', jar];
}

function embedded(context: RunContext, folder: string, text: string, submission: Submission): Application {
  const language = context.code?.language;
  if (language === 'scala') return { origin: undefined, prepare: () => compiled(context, folder, text, submission) };
  if (language !== 'pyspark' && language !== 'python')
    refuse(`The engine spark cannot run the language ${language}. It runs sql, pyspark and scala.`);
  return {
    origin: undefined,
    prepare: async () => driving(context, await context.privateFile('fluid_build.py', text)),
  };
}

export async function applicationOf(context: RunContext, folder: string, submission: Submission): Promise<Application> {
  const text = context.code?.text;
  if (text !== undefined) return embedded(context, folder, text, submission);
  const model = modelOf(context);
  const hasKind = /\.(py|sql|jar)$/.test(model);
  const names = hasKind ? [model] : ['py', 'sql', 'jar'].map((ending) => `${model}.${ending}`);
  const origin = (await firstFile(folder, names)) ?? noModel(context, names.join(' or '));
  if (origin.endsWith('.sql')) {
    if (context.streams.length > 1 && !context.writesInPlace)
      refuse(`A query has one result. Name one expose under the outputs of ${context.build}.`);
    return { origin, prepare: () => driving(context, origin) };
  }
  const main = submission.settings.text('class');
  return { origin, prepare: async () => [...(main === undefined ? [] : ['--class', main]), origin] };
}
