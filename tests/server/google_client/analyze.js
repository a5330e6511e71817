// Google's Node sample for Perspective. `google.discoverAPI` in the large package googleapis calls this one.
const { Discovery } = require("googleapis-common");

const [server, key, text] = process.argv.slice(2);

new Discovery({}).discoverAPI(`${server}/$discovery/rest?version=v1alpha1`).then(async (makeClient) => {
  const resource = { comment: { text }, requestedAttributes: { TOXICITY: {} } };
  const response = await makeClient({}, {}).comments.analyze({ key, resource });
  console.log(JSON.stringify(response.data));
});
