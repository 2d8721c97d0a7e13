// A server that is deployed for a build.
import type { Unenforced } from './recipe.js';

export const TARGETS = ['docker', 'kubernetes', 'terraform', 'opentofu'] as const;

/** The Secret of Kubernetes that holds `managed.secrets`. */
export const SECRET_NAME = 'fluid-secrets';

export type Target = (typeof TARGETS)[number];

export interface GeneratedDeployment {
  readonly build: string;
  /** Of its Compose project or its namespace. */
  readonly name: string;
  readonly target: Target;
  readonly files: readonly string[];
  /** As the files have them: by digest, where they were verified. */
  readonly images: readonly string[];
  /** What must be given when the files are applied by hand: each under a variable for Compose, or else as a Secret's key. */
  readonly secrets: readonly { readonly name: string; readonly ref: string; readonly variable: string }[];
  readonly unenforced: readonly Unenforced[];
}

export interface GenerateDeploymentResult {
  readonly deployments: readonly GeneratedDeployment[];
}
