title: Explaining to a newcomer
guidance: |
  Read as someone who has never studied the subject. Score each response by itself: both may get the
  same score. Length earns nothing.
scale: {1: Poor, 2: Weak, 3: Good, 4: Excellent}
dimensions:
  - key: accuracy
    question: Is what it says true?
    anchors:
      1: The main point is wrong.
      2: The main point is partly right, or too vague to check.
      3: The main point is right, with a small slip or omission.
      4: Everything is right, and nothing needed is left out.
  - key: clarity
    question: Would a newcomer understand it at the first reading?
    anchors:
      1: It needs expert knowledge, or explains a word by itself.
      2: A newcomer gets the topic but not the idea.
      3: A newcomer gets the idea with some effort.
      4: Plain words, and an example or image where one helps.
