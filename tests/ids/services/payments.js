// A payment service that logs text. It knows the request's id, and never the order's.
const http = require("node:http");

const server = http.createServer(async (request, reply) => {
  const url = new URL(request.url, "http://payments");
  const fault = url.searchParams.get("fault");
  const log = (level, name, text, more = "") =>
    console.error(
      `${new Date().toISOString()} ${level} ${name}: ${text} req=${request.headers["x-request-id"]}${more}`,
    );

  log("INFO", "http", `${request.method} ${url.pathname}`);
  if (url.pathname === "/charge") {
    const cents = Number(url.searchParams.get("cents"));
    if (fault !== "no-fraud-check") log("INFO", "fraud", "fraud check passed");
    if (fault === "fallback") log("INFO", "rates", "using the rates of yesterday");
    if (fault === "declined") log("WARN", "cards", "card declined, charging the wallet");
    if (fault === "exception") {
      try {
        JSON.parse("<html>");
      } catch (error) {
        log("ERROR", "ledger", "could not read the balance", `\n${error.stack}`);
      }
    }
    if (fault === "slow-bank") await new Promise((done) => setTimeout(done, 2000));
    const fee = fault === "fee" ? 2500 : 20 + (cents % 11);
    log("INFO", "cards", `card charged with a fee of ${fee} cents`);
  }
  log("INFO", "http", "replied");
  reply.end();
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
