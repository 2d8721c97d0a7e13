import type { Variables } from '../core/model/variable.js';

/** The releases of pyiceberg whose manifest writers the Iceberg sink was tested with. */
export const PYICEBERG_SERIES = '0.12';

export function pythonOf(variables: Variables): string {
  return variables.FLUID_PYTHON || 'python3';
}

export function pyicebergCommand(variables: Variables): string {
  const python = pythonOf(variables);
  return `${/\s/.test(python) ? `"${python}"` : python} -m pip install "pyiceberg[pyarrow]==${PYICEBERG_SERIES}.*"`;
}
