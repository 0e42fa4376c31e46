// The part of Microsoft Graph that gives a person's groups when there are too many for a token.

import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";

export const GRAPH_PATH = "/v1.0/";
const ACTIONS = ["me/getMemberObjects", "me/getMemberGroups"].map((action) => GRAPH_PATH + action);

type Answer = [status: number, body: object];

export class Graph {
  permitted = true;

  /** `groupsOf` gives nothing for an access token that is not valid. */
  constructor(private readonly groupsOf: (token: string) => Promise<string[] | undefined>) {}

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [status, body] = await this.answer(request);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }

  private async answer(request: IncomingMessage): Promise<Answer> {
    const token = request.headers.authorization?.match(/^Bearer (.+)$/i)?.[1];
    const groups = token ? await this.groupsOf(token) : undefined;
    if (!groups) return refusal(401, "InvalidAuthenticationToken", "Access token validation failure.");
    if (!ACTIONS.includes(request.url ?? "")) return refusal(400, "BadRequest", "Resource not found.");
    if (request.method !== "POST") return refusal(405, "Request_BadRequest", "The method is not allowed.");
    if (!(await saysWhichGroups(request))) {
      return refusal(400, "Request_BadRequest", "The body must be JSON with securityEnabledOnly.");
    }
    if (!this.permitted) {
      const message = "Insufficient privileges to complete the operation.";
      return refusal(403, "Authorization_RequestDenied", message);
    }
    return [200, { value: groups }];
  }
}

async function saysWhichGroups(request: IncomingMessage): Promise<boolean> {
  if (!request.headers["content-type"]?.startsWith("application/json")) return false;
  const body = (await json(request).catch(() => null)) as { securityEnabledOnly?: unknown } | null;
  return typeof body?.securityEnabledOnly === "boolean";
}

function refusal(status: number, code: string, message: string): Answer {
  return [status, { error: { code, message } }];
}
