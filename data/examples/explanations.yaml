# Pairs on an ordinal rubric. The responses were written as examples, some wrong on purpose:
# no real system gave them.
slug: explanations
title: Which explanation helps a newcomer?
responses: {file: explanations.csv}
rubric: explanations_rubric.yaml
shared: 12
raters: 2
