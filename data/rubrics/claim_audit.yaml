title: Claim audit
guidance: >-
  Several analysts wrote about each case. Each item asks you one question about what they wrote.
  Do not judge whether they are right. Open the case if a statement is unclear without it.
scale: ["yes", "no", "cannot tell"]
dimensions:
  - key: same_claim
    title: Same claim
    question: Do the two statements make the same claim?
    anchors:
      "yes": Whoever accepts one must accept the other. Wording and minor detail may differ.
      "no": They make different points, even if on one topic, or one denies the other.
      cannot tell: A statement is too vague or broken to compare.
  - key: opposition
    title: Opposition or doubt
    question: Does this low confidence mean that the analyst opposes the claim?
    anchors:
      "yes": Opposition. The analyst holds that the claim is false.
      "no": Doubt. The analyst lacks evidence either way, or even argues for the claim.
      cannot tell: The reasoning does not show what the analyst means.
