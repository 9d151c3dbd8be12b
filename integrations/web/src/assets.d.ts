// What the bundler makes of other files: an example becomes its text, and the module its address.
declare module "*.md" {
  const text: string;
  export default text;
}
declare module "*.tex" {
  const text: string;
  export default text;
}
declare module "*.toml" {
  const text: string;
  export default text;
}
declare module "*.wasm" {
  const address: string;
  export default address;
}

declare const WORKER_ADDRESS: string;
