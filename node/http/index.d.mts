import * as http from "./index.js";

export * from "./index.js";
export default http;
