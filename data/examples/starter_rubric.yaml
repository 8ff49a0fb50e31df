scale: {1: Poor, 2: Weak, 3: Fair, 4: Good, 5: Excellent}
dimensions:
  - key: quality
    question: How well does the response do what was asked?
    anchors:
      1: Wrong, or beside the point.
      3: Usable, with faults that a reader would notice.
      5: Right and complete. You would change nothing.
