import * as toolvet from "./index.js";

export * from "./index.js";
export default toolvet;
