// Decides one patient over TLS: node decide.js HOST:PORT CA_FILE, with the token in EPICRISIS_TOKEN.
import { readFileSync } from "node:fs";
import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { DecisionService, Status } from "./generated/epicrisis/v1/decision_pb.js";

const [address, ca] = process.argv.slice(2);
const transport = createGrpcTransport({ baseUrl: `https://${address}`, nodeOptions: { ca: readFileSync(ca) } });

const { decision } = await createClient(DecisionService, transport).decide(
  { pack: "osteoporosis", inputs: { age: 72, sex: "female", femoral_neck_t: -2.7 } },
  { headers: { authorization: `Bearer ${process.env.EPICRISIS_TOKEN}` }, timeoutMs: 30_000 },
);
for (const finding of decision.findings) {
  if (finding.status === Status.DECIDED && !finding.working) {
    console.log(`${finding.title}: ${finding.value.kind.value}\n  ${finding.because}`);
  }
}
