// Draws the API's description. No validator is asked: that would be a request to another site.

const domNode = document.getElementById("swagger");
SwaggerUIBundle({ domNode, url: domNode.dataset.url, validatorUrl: null, defaultModelsExpandDepth: 0 });
