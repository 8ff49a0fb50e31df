# Single responses on a nominal rubric. The notices and statements were written as examples.
slug: summaries
title: Does the notice say so?
responses: {file: summaries.jsonl}
rubric:
  guidance: Go by the document alone, not by what is likely.
  scale: [supported, contradicted, not stated]
  dimensions:
    - key: support
      question: What does the document say about this statement?
      anchors:
        supported: It says so, or the statement follows from it.
        contradicted: It says something that cannot be true along with the statement.
        not stated: It leaves the matter open.
shared: 12
raters: 3
