# tests/web/test_api.py holds this to the routes and to their answers.
openapi: 3.1.0
info:
  title: SmellKG
  version: "1"
  description: Every page has a JSON twin, and the IRIs of items and concepts also answer in RDF.

paths:
  /index.json:
    get:
      summary: The concepts that are smelled, seen or measured, the best attested first.
      responses:
        "200":
          description: Each with its number of findings of each kind.
          content:
            application/json:
              schema:
                type: object
                required: [concepts]
                properties:
                  concepts:
                    type: array
                    items:
                      $ref: "#/components/schemas/Concept"
                      required: [evidence]
                      properties:
                        evidence: &counts {type: object, additionalProperties: {type: integer}}
        default: &error {$ref: "#/components/responses/Error"}

  /search.json:
    get:
      summary: Passages, pictures and observations, as the search command’s JSON has them.
      parameters: &searching
        - {name: q, in: query, schema: &text {type: string}, description: "Words in any of the six languages, or a concept’s IRI. Without it, everything."}
        - {name: mode, in: query, schema: {enum: [words, meaning, look], default: words}, description: "By concepts and words, passages by meaning, or pictures by a description of their look."}
        - {name: like, in: query, schema: *text, description: "The id of a picture, to find those that look like it."}
        - {name: picture, in: query, schema: *text, description: "The token of a picture that was posted to /search/picture."}
        - {name: related, in: query, schema: *text, description: "1 includes related smells."}
        - {name: order, in: query, schema: {enum: [best, oldest, newest], default: best}, description: "Best, oldest or newest first."}
        - {name: kind, in: query, schema: {enum: [text, picture, observation]}, description: "text, picture or observation."}
        - {name: concept, in: query, schema: *text, description: "A concept’s IRI or name. Narrower ones are included."}
        - {name: family, in: query, schema: *text, description: "An odour family, such as citrus."}
        - {name: language, in: query, schema: *text, description: "A language’s code, such as de."}
        - {name: century, in: query, schema: *text, description: "Such as 1600s."}
        - {name: place, in: query, schema: *text, description: "Where the work was made."}
        - {name: tone, in: query, schema: {enum: [pleasant, foul]}, description: "pleasant or foul."}
        - {name: evidence, in: query, schema: {enum: [smelled, mentioned]}, description: "smelled (or seen, or measured), or only mentioned."}
        - {name: confidence, in: query, schema: {enum: [confirmed, high, medium, low]}, description: "confirmed, high, medium or low."}
        - {name: property, in: query, schema: *text, description: "What was measured, such as substance or liking."}
        - {name: provenance, in: query, schema: {enum: [added, imported]}, description: "added or imported."}
        - {name: by, in: query, style: form, explode: true, schema: {type: object, patternProperties: {"^by\\.": *text}}, description: "Filters on the catalogue’s own columns, such as by.genre=portrait."}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 0}, description: "How many: at most 1,000, or in a download 10,000."}
        - &offset {name: offset, in: query, schema: {type: integer, minimum: 0}, description: "How many to pass over."}
      responses:
        "200":
          description: A page of results.
          content:
            application/json:
              schema:
                type: object
                required: [total, concepts, facets, results]
                properties:
                  total: &integer {type: integer}
                  concepts: &concepts {type: array, items: {$ref: "#/components/schemas/Concept"}}
                  facets: {type: object, additionalProperties: *counts}
                  results: &findings {type: array, items: {$ref: "#/components/schemas/Finding"}}
        default: *error

  /search.csv:
    get:
      summary: The same results as a table, each with its permalink and citation.
      parameters: *searching
      responses:
        "200": {description: A row for each finding., content: {text/csv: {}}}

  /search.ttl:
    get:
      summary: The same results as RDF.
      parameters: *searching
      responses:
        "200": {description: The findings and their items., content: {text/turtle: {}}}

  /search/picture:
    post:
      summary: Keep a picture for a while, to search with.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [picture]
              properties:
                picture: &file {type: string, contentMediaType: application/octet-stream}
      responses:
        "303": {description: "To /search, with the picture’s token."}

  /suggest.json:
    get:
      summary: The concepts whose name someone may be typing.
      parameters:
        - {name: q, in: query, schema: *text, description: "The start of a name, in any language."}
      responses:
        "200":
          description: Whole names first, then those with most findings.
          content:
            application/json:
              schema:
                type: object
                required: [suggestions]
                properties:
                  suggestions:
                    type: array
                    items:
                      $ref: "#/components/schemas/Concept"
                      required: [name, lang, findings, page]
                      properties: {name: *text, lang: *text, findings: *integer, page: *text}
        default: *error

  /concepts.json:
    get:
      summary: The vocabulary.
      responses:
        "200":
          description: Every concept.
          content:
            application/json:
              schema:
                type: object
                required: [concepts]
                properties:
                  concepts: {type: array, items: {$ref: "#/components/schemas/NamedConcept"}}
        default: *error

  /concept/{name}.json:
    get:
      summary: A concept, with its best evidence, matches, timeline and liking.
      parameters:
        - &name {name: name, in: path, required: true, schema: *text, example: lemon, description: "A concept’s name, in any language."}
      responses:
        "200":
          description: Narrower concepts’ evidence is included.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/NamedConcept"
                required: [narrower, related, evidence, portrait, matches, liking]
                properties:
                  narrower: *concepts
                  related:
                    type: array
                    items:
                      $ref: "#/components/schemas/Concept"
                      properties: {weight: &number {type: number}, why: *text}
                  evidence:
                    type: object
                    additionalProperties:
                      type: object
                      required: [total, results]
                      properties: {total: *integer, results: *findings}
                  portrait: &portrait {$ref: "#/components/schemas/Portrait"}
                  matches: &pairings {type: array, items: {$ref: "#/components/schemas/Pairing"}}
                  liking: {type: array, items: {$ref: "#/components/schemas/Liking"}}
        default: *error

  /concept/{name}:
    get:
      summary: A concept as a page, JSON or RDF, by the Accept header.
      parameters:
        - *name
        - &format {name: format, in: query, schema: {enum: [ttl, jsonld, nt, rdf]}, description: "ttl, jsonld, nt or rdf, in place of the header."}
      responses:
        "200": &negotiated
          description: What was asked for.
          content:
            text/html: {}
            application/json: {}
            text/turtle: {}
            application/ld+json: {}
            application/n-triples: {}
            application/rdf+xml: {}

  /compare/{name}.json:
    get:
      summary: A concept in two periods or languages.
      parameters:
        - *name
        - {name: left, in: query, schema: *text, description: "Such as century:1700s or language:de. By default, the commonest."}
        - {name: right, in: query, schema: *text, description: "The other side."}
      responses:
        "200":
          description: Two sides, or none if there is nothing to compare.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Concept"
                required: [sides]
                properties:
                  sides:
                    type: array
                    items:
                      type: object
                      required: [filters, portrait, results]
                      properties:
                        filters: &texts {type: object, additionalProperties: *text}
                        portrait: *portrait
                        results: *findings
        default: *error

  /item/{item_id}.json:
    get:
      summary: A document, a picture or an observation, with its findings and matches.
      parameters:
        - &item {name: item_id, in: path, required: true, schema: *text, description: "The item’s id."}
        - {name: at, in: query, schema: *integer, description: "Gives the page with the passage that starts here."}
        - {name: smell, in: query, schema: *text, description: "Leaves the passages in which the concept with this IRI is smelled."}
        - *limit
        - *offset
      responses:
        "200":
          description: Here each finding also has its permalink and citation, and an observation its signal.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Description"
                required: [iri, models, total, results, matches]
                properties:
                  iri: *text
                  models:
                    type: array
                    items: {type: object, properties: {name: *text, version: *text}}
                  total: *integer
                  results: *findings
                  matches: *pairings
        default: *error

  /item/{item_id}:
    get:
      summary: An item as a page, JSON or RDF, by the Accept header.
      parameters: [*item, *format]
      responses: {"200": *negotiated}

  /item/{item_id}/preview.jpg:
    get:
      summary: A picture, reduced. An imported one has none.
      parameters: [*item]
      responses:
        "200": {description: At most 1200 pixels long., content: {image/jpeg: {}}}

  /match.json:
    get:
      summary: Whether this request may match, and with how much.
      responses:
        "200":
          description: The most characters of text, and bytes of request.
          content:
            application/json:
              schema:
                type: object
                required: [offered, characters, bytes]
                properties: {offered: &boolean {type: boolean}, characters: *integer, bytes: *integer}
    post:
      summary: Whether a text and a picture share a smell, as the match command’s JSON has it.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [text, picture]
              properties:
                text: {type: string, maxLength: 10000}
                picture: *file
                lang: {enum: [en, de, fr, it, nl, sl]}
      responses:
        "200":
          description: The verdict and its reasons.
          content: {application/json: {schema: {$ref: "#/components/schemas/Match"}}}
        default: *error

  /lists.json:
    get:
      summary: The lists.
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [lists]
                properties:
                  lists: {type: array, items: {$ref: "#/components/schemas/List"}}
        default: *error

  /list/{list_id}.csv:
    get:
      summary: A list’s findings as a table, each with its note.
      parameters: &listing
        - {name: list_id, in: path, required: true, schema: *integer, description: "The list’s id."}
      responses:
        "200": {description: A row for each finding., content: {text/csv: {}}}

  /list/{list_id}.ttl:
    get:
      summary: A list’s findings as RDF.
      parameters: *listing
      responses:
        "200": {description: The findings and their items., content: {text/turtle: {}}}

  /list/{list_id}.json:
    get:
      summary: A list, with its findings and notes in order.
      parameters: *listing
      responses:
        "200":
          description: A finding is null if its file has changed and no longer has it.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/List"
                required: [entries]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [id, note, quotation, finding, citation]
                      properties:
                        id: *integer
                        note: *text
                        quotation: *text
                        citation: &maybe_text {type: [string, "null"]}
                        finding: {oneOf: [{$ref: "#/components/schemas/Finding"}, {type: "null"}]}
        default: *error

  /curate.json:
    get:
      summary: For the owner, the progress of uploads.
      responses:
        "200":
          description: The newest job first.
          content:
            application/json:
              schema:
                type: object
                required: [jobs, passages_without_meaning, sensor_models]
                properties:
                  passages_without_meaning: *integer
                  sensor_models: &strings {type: array, items: *text}
                  jobs:
                    type: array
                    items:
                      type: object
                      required: [number, title, state, total, done, outcome, problems, items]
                      properties:
                        number: *integer
                        title: *text
                        state: {enum: [waiting, running, done, failed]}
                        total: *integer
                        done: *integer
                        outcome: *text
                        items: *strings
                        problems:
                          type: array
                          items: {type: object, properties: {message: *text, failed: *boolean}}
        default: *error

  /curate/training-data.zip:
    get:
      summary: For the owner, the corrections as the train command takes them.
      responses:
        "200": {description: "frames.jsonl, boxes.json and images/.", content: {application/zip: {}}}

  /sign-in.json:
    get:
      summary: Whether this request is the owner’s.
      responses:
        "200":
          description: And whether the site has a secret to sign in with.
          content:
            application/json:
              schema:
                type: object
                required: [owner, can_sign_in]
                properties: {owner: *boolean, can_sign_in: *boolean}

  /sparql:
    get:
      summary: A query, by the SPARQL 1.1 protocol.
      parameters:
        - {name: query, in: query, schema: *text, example: "ASK {}", description: "The query. Without one, the service description."}
        - {name: default-graph-uri, in: query, schema: *strings, description: "Graphs to query in place of the union."}
        - {name: named-graph-uri, in: query, schema: *strings, description: "The graphs that GRAPH can name."}
        - {name: download, in: query, schema: {enum: [csv, json]}, description: "csv or json, whatever the Accept header says."}
      responses: &answers
        "200":
          description: By the Accept header.
          content:
            application/sparql-results+json: {}
            application/sparql-results+xml: {}
            text/csv: {}
            text/tab-separated-values: {}
            text/turtle: {}
            application/ld+json: {}
            application/n-triples: {}
            application/rdf+xml: {}
        default: {description: Why it was refused., content: {text/plain: {}}}
    post:
      summary: The same, for a query too long for a URL. Updates are refused.
      requestBody:
        required: true
        content:
          application/sparql-query: {schema: *text}
          application/x-www-form-urlencoded:
            schema: {type: object, required: [query], properties: {query: *text}}
      responses: *answers

  /openapi.json:
    get:
      summary: This description.
      responses:
        "200": {description: OpenAPI 3.1., content: {application/json: {schema: {type: object}}}}

components:
  responses:
    Error:
      description: "Bad input (400), not for visitors (403), not found (404), too large (413, 414), too often (429) or busy (503)."
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: *text}}

  schemas:
    Concept:
      type: object
      required: [concept, label, broader]
      properties:
        concept: {type: string, description: Its IRI.}
        label: {type: string, description: In English.}
        broader: *strings

    NamedConcept:
      $ref: "#/components/schemas/Concept"
      required: [labels, family, page]
      properties: {labels: *texts, family: *maybe_text, page: *text}

    Description:
      type: object
      required: [kind, item, title]
      properties:
        kind: {enum: [text, picture, observation]}
        item: *text
        title: *text
        author: *maybe_text
        date: *maybe_text
        place: *maybe_text
        language: *maybe_text
        source_url: *maybe_text
        rights: *maybe_text
        catalogue_id: *maybe_text
        facets: *texts
        sample: *boolean

    Finding:
      $ref: "#/components/schemas/Description"
      properties:
        file: *text
        imported_from: *text
        similarity: *number
        permalink: *text
        citation: *text
      oneOf:
        - $ref: "#/components/schemas/Passage"
        - $ref: "#/components/schemas/Picture"
        - $ref: "#/components/schemas/Observation"

    Passage:
      required: [lang, text, start, frames, smells, mentions]
      properties:
        kind: {const: text}
        lang: *text
        text: {type: string, description: Untouched. Offsets count its code points.}
        row: *maybe_text
        start: *integer
        page: {type: [integer, "null"]}
        frames:
          type: array
          description: For each smell, the spans of each role.
          items: {type: object, additionalProperties: {type: array, items: {type: array, items: *integer}}}
        smells:
          type: array
          items:
            $ref: "#/components/schemas/Scored"
            properties: {negated: *boolean, hedonic: {enum: [pleasant, foul, null]}}
        mentions:
          type: array
          items:
            allOf: &scored_concept [{$ref: "#/components/schemas/Concept"}, {$ref: "#/components/schemas/Scored"}]
            properties: {start: *integer, end: *integer, smelled: *boolean}

    Picture:
      required: [width, height, objects]
      properties:
        kind: {const: picture}
        width: {type: integer, description: 0 if an import does not say.}
        height: *integer
        objects: {type: array, items: {$ref: "#/components/schemas/Sighting"}}

    Sighting:
      allOf: *scored_concept
      required: [box]
      properties:
        box: {type: [array, "null"], items: *integer, description: "x, y, width and height in pixels."}

    Scored:
      type: object
      required: [score]
      properties:
        score: {type: number, description: 0 if an import states none.}
        key: {type: string, description: What a correction names it by.}
        review: {enum: [confirmed, relinked, null]}

    Observation:
      $ref: "#/components/schemas/Concept"
      required: [instrument, observed, result, procedure, probabilities, simulated]
      properties:
        kind: {const: observation}
        recording: *text
        instrument: *text
        observed: *text
        result: {type: [string, number]}
        reported: {type: [string, number, "null"]}
        participant: *maybe_text
        procedure: &procedure {$ref: "#/components/schemas/Procedure"}
        probabilities: {type: object, additionalProperties: *number}
        time: *maybe_text
        simulated: *boolean
        signal: {type: object, additionalProperties: {type: array, items: *number}}

    Procedure:
      type: object
      description: A saved model, with its score on recordings that it had not seen.
      required: [name, version, method, metric, score, interval, baseline, protocol]
      properties:
        name: *text
        version: *text
        method: *text
        metric: *text
        score: *number
        interval: {type: array, items: *number}
        baseline: *number
        stimulus_baseline: &maybe_number {type: [number, "null"]}
        protocol: *text

    Liking:
      type: object
      description: A panel’s mean. `predicted` is null for a model no better than its baselines.
      required: [procedure, is_rating, participants, trials, reported, predicted, simulated]
      properties:
        procedure: *procedure
        is_rating: *boolean
        participants: *integer
        trials: *integer
        reported: *maybe_number
        predicted: *maybe_number
        simulated: *boolean

    Match:
      type: object
      required: [match, score, shared]
      properties:
        match: *boolean
        score: *number
        shared:
          type: array
          items:
            $ref: "#/components/schemas/Concept"
            required: [strength, words, reason, object]
            properties:
              strength: *number
              words: *text
              reason: *text
              object: {$ref: "#/components/schemas/Sighting"}

    Pairing:
      $ref: "#/components/schemas/Match"
      required: [passage, picture]
      properties:
        passage: {$ref: "#/components/schemas/Finding"}
        picture: {$ref: "#/components/schemas/Finding"}

    Portrait:
      type: object
      description: Every count is of works. `held` counts those without the smell too.
      required: [works, held, undated, timeline, words, settings, places, tones]
      properties:
        works: *integer
        held: *integer
        undated: *integer
        words: *counts
        settings: *counts
        places: *counts
        tones: *counts
        timeline:
          type: array
          items:
            type: object
            required: [start, end, works, held, share]
            properties: {start: *integer, end: *integer, works: *integer, held: *integer, share: *number}

    List:
      type: object
      required: [id, name, note, length, page]
      properties: {id: *integer, name: *text, note: *text, length: *integer, page: *text}
