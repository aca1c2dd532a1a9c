// promptfoo reports that its telemetry is off, so the test takes its network away.
globalThis.fetch = async () => new Response("{}");
require("node:net").Socket.prototype.connect = function () {
  throw new Error("this test uses no network");
};
