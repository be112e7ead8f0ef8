import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { parseOrRefuse, quote } from "../../errors.ts";
import { problemSchema } from "../../stage/protocol.ts";
import { type Role, TOKEN_PARAMETER, type TokenOptions, Tokens } from "./access.ts";
import { parseQuery } from "./option-text.ts";
import { HttpRefusal } from "./problem.ts";

/** A JSON body's schema, or what there is to say of another media type. */
type Content =
  | z.ZodType
  | { readonly type: string; readonly schema: z.ZodType }
  | { readonly type: string; readonly description: string; readonly example?: unknown };

export interface ApiRoute<Params extends z.ZodObject, Query extends z.ZodObject> {
  readonly id: string;
  readonly method: "get" | "post" | "put" | "patch" | "delete";
  /** In OpenAPI's form, such as `/v1/rigs/{name}`. */
  readonly path: string;
  readonly tag: "Retargeting" | "Stages" | "Scenes" | "Recordings" | "Rigs" | "Paths" | "Service";
  readonly summary: string;
  readonly description?: string;
  readonly params?: Params;
  readonly query?: Query;
  /** For the description only: handlers read bodies themselves, in slices and whatever their Content-Type. */
  readonly body?: Content;
  readonly answers: Readonly<Record<number, readonly [description: string, ...contents: Content[]]>>;
  /** Needs no token, and ignores the query, in which pages keep their own state and probes defeat caches. */
  readonly open?: boolean;
  /** The view token is enough, in the header or the query. Only for what a viewer needs in order to draw a stage. */
  readonly viewable?: boolean;
}

export interface Call<Params, Query> {
  readonly request: Request;
  readonly params: Params;
  readonly query: Query;
  readonly role: Role;
}

export type Handler = (call: Call<unknown, unknown>) => Response | Promise<Response>;

/** Says where a route's calls are answered, by giving the handler to use in place of its own. */
export type RouteDispatch = (route: ApiRoute<z.ZodObject, z.ZodObject>, handle: Handler) => Handler;

const NONE = z.strictObject({});
const PROBLEM = {
  description: "A refusal or a fault.",
  content: { "application/problem+json": { schema: problemSchema.meta({ id: "Problem" }) } },
};

const SECURITY: Record<Role, RouteConfig["security"]> = {
  stranger: [],
  viewer: [{ token: [] }, { viewToken: [] }],
  operator: [{ token: [] }],
};

const minRole = ({ open, viewable }: { open?: boolean; viewable?: boolean }): Role =>
  open ? "stranger" : viewable ? "viewer" : "operator";

function media(content: Content): NonNullable<NonNullable<RouteConfig["request"]>["body"]>["content"] {
  if (content instanceof z.ZodType) return { "application/json": { schema: content } };
  if ("schema" in content) return { [content.type]: { schema: content.schema } };
  return { [content.type]: { schema: { description: content.description }, example: content.example } };
}

/** One declaration gives a route its checks, its guards and its entry in the API description. */
export class Api {
  readonly hono = new OpenAPIHono<{ Variables: { route?: string } }>();
  readonly #tokens: Tokens;
  readonly #dispatch: RouteDispatch;
  readonly #methods = new Map<string, string[]>();

  constructor(tokens: TokenOptions, dispatch: RouteDispatch) {
    this.#dispatch = dispatch;
    this.#tokens = new Tokens(tokens);
    this.hono.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
    this.hono.openAPIRegistry.registerComponent("securitySchemes", "viewToken", {
      type: "apiKey",
      in: "query",
      name: TOKEN_PARAMETER,
    });
  }

  route<Params extends z.ZodObject = typeof NONE, Query extends z.ZodObject = typeof NONE>(
    route: ApiRoute<Params, Query>,
    handle: (call: Call<z.output<Params>, z.output<Query>>) => Response | Promise<Response>,
  ): void {
    this.#describe(route);
    const answer = this.#dispatch(route, handle as Handler);
    const method = route.method.toUpperCase(), path = route.path.replace(/\{(\w+)\}/g, ":$1");
    this.#methods.set(path, [...this.#methods.get(path) ?? [], method]);
    this.hono.on(method, path, (context) => {
      const request = context.req.raw;
      context.set("route", route.path);
      const { searchParams } = new URL(request.url);
      const role = this.#tokens.require(minRole(route), request, searchParams);
      searchParams.delete(TOKEN_PARAMETER);
      const params = parseOrRefuse(route.params ?? NONE, context.req.param(), "invalid-name", "path's");
      const query = route.open ? {} : parseQuery(route.query ?? NONE, searchParams);
      return answer({ request, params, query, role });
    });
  }

  /** Call after the last route: a known path with another method is then a 405. */
  refuseOtherMethods(): void {
    for (const [path, methods] of this.#methods) {
      this.hono.all(path, ({ req }) => {
        const detail = `${quote(req.path)} does not take ${req.method}: use ${methods.join(" or ")}.`;
        throw new HttpRefusal(405, "method-not-allowed", detail, { allow: methods.join(", ") });
      });
    }
  }

  #describe(route: ApiRoute<z.ZodObject, z.ZodObject>): void {
    const { id, method, path, tag, summary, description, params, query, body } = route;
    const answers = Object.entries(route.answers).map(([status, [description, ...contents]]) => {
      return [status, { description, content: contents[0] && Object.assign({}, ...contents.map(media)) }];
    });
    this.hono.openAPIRegistry.registerPath({
      operationId: id,
      method,
      path,
      tags: [tag],
      summary,
      description,
      security: this.#tokens.required ? SECURITY[minRole(route)] : [],
      request: { params, query, body: body && { required: true, content: media(body) } },
      responses: { ...Object.fromEntries(answers), default: PROBLEM },
    });
  }
}

export const noContent = (): Response => new Response(null, { status: 204 });
