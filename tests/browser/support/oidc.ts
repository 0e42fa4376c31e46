// A real OpenID provider on loopback, for one confidential client.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider, { type Configuration, type KoaContextWithOIDC } from "oidc-provider";
import { errorPage, loginPage } from "./oidc-pages.ts";

const HOST = "127.0.0.1";
const LOGIN_PATH = "/login/";
const HOUR_SECONDS = 3600;

export interface Account {
  username: string;
  password: string;
  groups: string[];
  /** By default, the username at example.test. */
  email?: string;
}

export interface OidcOptions {
  redirectUri: string;
  accounts: Account[];
  /** False keeps names and groups for the userinfo endpoint alone, as some providers do. */
  claimsInIdToken?: boolean;
}

export class Oidc {
  readonly clientId = "weir";
  readonly clientSecret = "weir-oidc-secret";
  /** Has no slash at its end. */
  readonly issuer: string;
  /** By subject, which differs from the username so that a client can't mix them up unseen. */
  private readonly accounts = new Map<string, Account>();
  private readonly provider: Provider;

  static async start(options: OidcOptions): Promise<Oidc> {
    const server = createServer().listen(0, HOST);
    await once(server, "listening");
    return new Oidc(server, options);
  }

  private constructor(
    private readonly server: Server,
    options: OidcOptions,
  ) {
    this.issuer = `http://${HOST}:${(server.address() as AddressInfo).port}`;
    for (const account of options.accounts) this.setAccount(account);
    this.provider = new Provider(this.issuer, this.configuration(options));
    const standardRoutes = this.provider.callback();
    server.on("request", (request, response) => {
      if (!request.url?.startsWith(LOGIN_PATH)) return standardRoutes(request, response);
      return this.logIn(request, response).catch((error) => send(response, 400, errorPage(String(error))));
    });
  }

  /** Adds an account, or replaces the one with its username. */
  setAccount(account: Account): void {
    this.accounts.set(subjectOf(account.username), { ...account });
  }

  /** Shows in the next token or userinfo answer. */
  setGroups(username: string, groups: string[]): void {
    const account = this.accounts.get(subjectOf(username));
    if (!account) throw new Error(`There is no account named ${username}`);
    account.groups = groups;
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  private configuration({ redirectUri, claimsInIdToken = true }: OidcOptions): Configuration {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const lasting = ["AccessToken", "Grant", "IdToken", "Interaction", "Session"];
    return {
      clients: [{ client_id: this.clientId, client_secret: this.clientSecret, redirect_uris: [redirectUri] }],
      pkce: { required: () => true },
      claims: { profile: ["preferred_username"], email: ["email", "email_verified"], groups: ["groups"] },
      conformIdTokenClaims: !claimsInIdToken,
      findAccount: (_, subject) => this.findAccount(subject),
      loadExistingGrant: grantEverything,
      interactions: { url: (_, { uid }) => LOGIN_PATH + uid },
      // The built-in pages load a font from the internet.
      features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
      renderError: (context, { error, error_description }) => {
        context.type = "html";
        context.body = errorPage(`${error}: ${error_description}`);
      },
      jwks: { keys: [privateKey.export({ format: "jwk" })] },
      cookies: { keys: [randomUUID()] },
      // Each default that is used prints a notice.
      ttl: Object.fromEntries(lasting.map((kind) => [kind, HOUR_SECONDS])),
    };
  }

  private findAccount(sub: string) {
    const account = this.accounts.get(sub);
    if (!account) return undefined;
    const { username, groups, email = `${username}@example.test` } = account;
    const claims = { sub, preferred_username: username, email, email_verified: true, groups };
    return { accountId: sub, claims: () => claims };
  }

  private async logIn(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== "POST") return send(response, 200, loginPage());
    const form = new URLSearchParams(await text(request));
    if (form.has("cancel")) {
      const refusal = { error: "access_denied", error_description: "The person cancelled" };
      return this.provider.interactionFinished(request, response, refusal);
    }
    const accountId = subjectOf(form.get("username") ?? "");
    if (this.accounts.get(accountId)?.password !== form.get("password")) {
      // An error status would put a line in the browser's console.
      return send(response, 200, loginPage("Wrong username or password"));
    }
    return this.provider.interactionFinished(request, response, { login: { accountId } });
  }
}

function subjectOf(username: string): string {
  return `id-${Buffer.from(username).toString("hex")}`;
}

/** Skips the consent page, as a company's provider does for its own applications. */
async function grantEverything({ oidc }: KoaContextWithOIDC) {
  const grant = new oidc.provider.Grant({
    clientId: oidc.client?.clientId,
    accountId: oidc.session?.accountId,
  });
  grant.addOIDCScope("openid profile email groups");
  await grant.save();
  return grant;
}

function send(response: ServerResponse, status: number, html: string): void {
  response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end(html);
}
