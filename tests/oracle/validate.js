// Runs Khronos's validator on each glTF file named, prints every error, and exits 1 if there was any.
import { readFileSync } from 'node:fs';
import validator from 'gltf-validator';

const ERROR = 0;

for (const path of process.argv.slice(2)) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0 });
  for (const { code, pointer, message } of report.issues.messages.filter(({ severity }) => severity === ERROR)) {
    console.log(`${path}: ${code} at ${pointer}: ${message}`);
    process.exitCode = 1;
  }
}
