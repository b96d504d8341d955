import { writes } from "../../../lib/data";

export const GET = () => Response.json(writes);
