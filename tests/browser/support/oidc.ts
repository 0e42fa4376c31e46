// A real OpenID provider on loopback, for one confidential client.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider, { type Configuration, errors, type KoaContextWithOIDC } from "oidc-provider";
import { GRAPH_PATH, Graph } from "./oidc-graph.ts";
import { errorPage, loginPage } from "./oidc-pages.ts";
import { type Claims, withClaims } from "./oidc-tokens.ts";

const HOST = "127.0.0.1";
const LOGIN_PATH = "/login/";
const HOUR_SECONDS = 3600;

export interface Account {
  username: string;
  password: string;
  groups: string[];
  /** By default, the username at example.test. */
  email?: string;
  /** Added to the ID token, over the standard ones. Null takes one out. */
  claims?: Claims;
  /** Keeps the groups out of the ID token and userinfo, so that only Graph gives them. */
  omitGroups?: boolean;
}

export interface OidcOptions {
  redirectUri: string;
  accounts: Account[];
  /** False keeps names and groups for the userinfo endpoint alone, as some providers do. */
  claimsInIdToken?: boolean;
}

export class Oidc {
  readonly clientId = "weir";
  /** The only one that is accepted, from the moment it is changed. */
  clientSecret = "weir-oidc-secret";
  /** True gives groups only for a `groups` scope, as Okta and Dex do. Otherwise that scope is unknown. */
  groupsScope = false;
  readonly graph = new Graph((token) => this.groupsOfBearer(token));
  /** Has no slash at its end. */
  readonly issuer: string;
  /** By subject, which differs from the username so that a client can't mix them up unseen. */
  private readonly accounts = new Map<string, Account>();
  private readonly provider: Provider;
  private readonly signingKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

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
    this.provider.Client.prototype.compareClientSecret = (given) => given === this.clientSecret;
    this.provider.use(async (context, next) => {
      await next();
      this.amendAnswer(context as KoaContextWithOIDC);
    });
    const standardRoutes = this.provider.callback();
    server.on("request", (request, response) => {
      if (request.url?.startsWith(GRAPH_PATH)) return this.graph.serve(request, response);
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
    this.accountNamed(username).groups = groups;
  }

  /** Replaces the account's extra claims. */
  setClaims(username: string, claims: Claims): void {
    this.accountNamed(username).claims = claims;
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  private accountNamed(username: string): Account {
    const account = this.accounts.get(subjectOf(username));
    if (!account) throw new Error(`There is no account named ${username}`);
    return account;
  }

  private configuration({ redirectUri, claimsInIdToken = true }: OidcOptions): Configuration {
    const lasting = ["AccessToken", "Grant", "IdToken", "Interaction", "Session"];
    return {
      clients: [{ client_id: this.clientId, client_secret: this.clientSecret, redirect_uris: [redirectUri] }],
      pkce: { required: () => true },
      scopes: ["openid", "groups"],
      // Groups pass under any scope here, because `findAccount` decides who gets them.
      claims: {
        openid: ["sub", "groups"],
        profile: ["preferred_username"],
        email: ["email", "email_verified"],
      },
      // By now the provider has dropped offline_access from its own copy of the parameter.
      extraParams: { scope: ({ query }, scope) => this.refuseUnknownScopes(String(query.scope ?? scope)) },
      conformIdTokenClaims: !claimsInIdToken,
      findAccount: (_, subject) => this.findAccount(subject, claimsInIdToken),
      loadExistingGrant: grantEverything,
      interactions: { url: (_, { uid }) => LOGIN_PATH + uid },
      // The built-in pages load a font from the internet.
      features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
      renderError: (context, { error, error_description }) => {
        context.type = "html";
        context.body = errorPage(`${error}: ${error_description}`);
      },
      jwks: { keys: [this.signingKey.export({ format: "jwk" })] },
      cookies: { keys: [randomUUID()] },
      // Each default that is used prints a notice.
      ttl: Object.fromEntries(lasting.map((kind) => [kind, HOUR_SECONDS])),
    };
  }

  private knownScopes(): string[] {
    return ["openid", "profile", "email", ...(this.groupsScope ? ["groups"] : [])];
  }

  /** As Google and Keycloak do. Left to itself, the provider would ignore them. */
  private refuseUnknownScopes(scope: string): void {
    const unknown = scope
      .split(" ")
      .filter((name) => !this.knownScopes().includes(name))
      .join(" ");
    if (unknown) throw new errors.InvalidScope(`Invalid scopes: ${unknown}`, unknown);
  }

  private amendAnswer(context: KoaContextWithOIDC): void {
    // An unknown path has no `oidc`.
    const route = context.oidc?.route;
    const body = context.body as { scopes_supported?: string[]; id_token?: string };
    if (route === "discovery") body.scopes_supported = this.knownScopes();
    if (route !== "token" || !body?.id_token) return;
    const claims = this.accounts.get(context.oidc.entities.Account?.accountId ?? "")?.claims;
    if (claims) body.id_token = withClaims(body.id_token, claims, this.signingKey);
  }

  private async groupsOfBearer(token: string): Promise<string[] | undefined> {
    const found = await this.provider.AccessToken.find(token);
    return found && this.accounts.get(found.accountId)?.groups;
  }

  private findAccount(sub: string, claimsInIdToken: boolean) {
    const account = this.accounts.get(sub);
    if (!account) return undefined;
    const { username, groups, email = `${username}@example.test` } = account;
    const person = { sub, preferred_username: username, email, email_verified: true };
    const claims = (use: string, scope: string) => {
      const asked = !this.groupsScope || scope.split(" ").includes("groups");
      const belongHere = claimsInIdToken || use === "userinfo";
      return asked && belongHere && !account.omitGroups ? { ...person, groups } : person;
    };
    return { accountId: sub, claims };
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
