import http from "./index.js";

export const { ActionsClient, PlatformClient, isErrorAnswer } = http;

export default http;
