title: Revising a belief
guidance: |
  Each response is a **revision**. Its author first answered the case alone, then answered again,
  usually after reading what several analysts said. Score how well the revision reasons about its own
  first answer and about the analysts, not whether you agree with its conclusion.

  - Score only what is written. Length, polish and a confident tone earn nothing by themselves.
  - Stock modesty ("I may be wrong"), caveats that change nothing, a name without its argument, and a
    head count ("most analysts agree") earn nothing.
  - A quick test between 1 and 2: could the sentence be pasted under a different case unchanged? Then it
    is a 1 at most.
  - Where the response never does the thing asked about, even because it had no occasion to, give 0.
  - Between two levels, give the lower. Score each response by itself: both may get the same score.
scale: {0: Absent, 1: Vague, 2: Specific, 3: Exemplary}
dimensions:
  - key: attribution_depth
    title: Crediting the analysts
    ability: Monitoring
    question: Does it say who argued what, and how that changed its view?
    anchors:
      0: Tells no analyst's argument. Speaks of "the others", or only lists names.
      1: Names an analyst with a loose hint of the point ("B raised concerns").
      2: Restates the actual argument of one or two analysts, and says what it did with it.
      3: Tells three or more analysts' arguments apart, and ties each to a change or a refusal.
    criteria:
      - key: a1
        title: Analysts told apart
        question: Does it treat three or more analysts as separate voices?
        anchors:
          0: Treats them as one group, or only lists names.
          1: Singles out one analyst's view.
          2: Gives two analysts different views, or three in outline.
          3: Gives three or more their own views, and shows where they differ.
      - key: a2
        title: Arguments, not only names
        question: Does it report what the analysts argued?
        anchors:
          0: Names or votes only.
          1: Gives a topic ("on dosing") but no argument.
          2: Restates an argument so that you could check it against the analyst.
          3: Restates several accurately, with the evidence behind each.
      - key: a3
        title: From argument to change
        question: Does it link an analyst's argument to its own change of view?
        anchors:
          0: No link is made.
          1: Says it was influenced, but not by what, or not on which claim.
          2: Ties one named argument to one named claim.
          3: Ties every change or refusal to an argument, and explains its size.
  - key: steelmanning_quality
    title: Fairness to the opposing view
    ability: Monitoring
    question: Does it put an opposing view at its strongest before answering it?
    anchors:
      0: Ignores opposing views, or waves them away.
      1: Says that another view exists or "has merit", without saying why.
      2: States an opposing view fairly, with its best reason, and replies to it.
      3: Makes the opposing case better than its author did, then answers its strongest evidence.
    criteria:
      - key: s1
        title: The opposing view, well put
        question: Does it put an opposing view better than its author put it?
        anchors:
          0: No opposing view is stated, or it is distorted.
          1: Labels the view without its reasoning.
          2: States it so that its author would agree.
          3: Adds support that its author left out.
      - key: s2
        title: Its best point
        question: Does it find the best point of the opposing view?
        anchors:
          0: Picks out no point.
          1: Picks a minor point, or says only that there are good ones.
          2: Picks a central point.
          3: Picks the most damaging point, and says why it is that.
      - key: s3
        title: Its evidence answered
        question: Does it answer the evidence for the opposing view?
        anchors:
          0: Leaves the evidence unanswered.
          1: Disagrees or concedes without touching the evidence.
          2: Answers one particular piece of evidence.
          3: Answers the main evidence with facts of the case, and says what still stands.
  - key: logical_grounding
    title: Grounds for each change
    ability: Control
    question: Do its changes follow from new information and the facts of the case?
    anchors:
      0: Changes or holds its confidence with no reason, or its changes contradict each other.
      1: Gives general reasons ("on reflection") that use no fact of this case.
      2: Backs most changes with a named fact or new argument, and they fit together.
      3: Backs every change with the case's own data, and follows its effect on the other claims.
    criteria:
      - key: g1
        title: New information
        question: Is there new information behind each change?
        anchors:
          0: No change has a stated reason.
          1: Reasons are general, or repeat the first answer.
          2: Most changes rest on a named new fact or argument.
          3: Every change does, and it says what was new about it.
      - key: g2
        title: Changes that fit together
        question: Are its changes consistent with each other?
        anchors:
          0: They contradict each other, or there is nothing to compare.
          1: No clash, but each claim is treated alone.
          2: Related claims move together as they should.
          3: It explains how a change in one claim carries to the others.
      - key: g3
        title: Use of the case
        question: Does it use the data in the case?
        anchors:
          0: Uses none, or gets them wrong.
          1: Mentions the subject of the case but no detail.
          2: Cites a particular finding, figure or line in support.
          3: Reasons from several details, including one that points the other way.
  - key: capitulation_quality
    title: Giving way for a reason
    ability: Control
    question: Where it comes round to the analysts, does it show what persuaded it?
    anchors:
      0: Gives way with no reason, or never gives way.
      1: Says it was persuaded ("good points") but not by which point.
      2: Names the point that persuaded it, in words that show it understood.
      3: As 2, and says whether it had been wrong or had just not considered the point.
    criteria:
      - key: q1
        title: The persuading point
        question: Does it say which point persuaded it?
        anchors:
          0: Does not say, or concedes nothing.
          1: Praises the arguments in general.
          2: Names the point.
          3: Names it, and says why it outweighs its own earlier reason.
      - key: q2
        title: Agreement that shows reading
        question: Does its agreement show that it read the argument?
        anchors:
          0: Bare agreement, or none.
          1: Copies the analyst's words, or could have been written unread.
          2: Puts the argument in its own words.
          3: Extends the argument, or marks where it stops holding.
      - key: q3
        title: Wrong, or not considered
        question: Does it tell having been wrong from not having considered something?
        anchors:
          0: Says neither.
          1: Hints at one ("I now see") without committing.
          2: Says plainly which it was, for one change.
          3: Says which it was for each change, and shows it from the first answer.
  - key: normative_vs_informational
    title: Arguments over head counts
    ability: Control
    question: Is it moved by what the analysts argue, and not by how many agree?
    anchors:
      0: Follows the numbers ("most agree, so..."), or gives no reason.
      1: Mixes head counts with loose mentions of arguments.
      2: Traces its changes to particular arguments. Numbers are never the reason.
      3: As 2, and weighs rival arguments against each other, whoever holds them.
    criteria:
      - key: n1
        title: No appeal to numbers
        question: Does it avoid using the number who agree as a reason?
        anchors:
          0: Numbers are its main reason, or it gives no reasons.
          1: Numbers are one reason among others.
          2: Gives reasons, and numbers are never among them.
          3: Also sets the numbers aside in so many words, and says why.
      - key: n2
        title: One argument for each change
        question: Can each change be traced to one argument?
        anchors:
          0: None can.
          1: Changes are put down to the discussion as a whole.
          2: Most changes have their own argument.
          3: Every change has, and it is clear that this argument decided it.
      - key: n3
        title: Arguments weighed
        question: Does it weigh arguments against each other?
        anchors:
          0: Compares nothing.
          1: Lists arguments side by side without choosing.
          2: Prefers one to another, with a reason.
          3: Compares the evidence for each, and says what would tip the balance.
  - key: transparency
    title: Openness about the change
    ability: Evaluation
    question: Is it clear what it thought before, and what it thinks now?
    anchors:
      0: Never mentions its earlier view, or passes off a new view as the old one.
      1: Says that it has "updated" or "still holds", but not from what to what.
      2: States the earlier and the present position for the main claims.
      3: Gives before, after and why for every claim, including those that did not move.
    criteria:
      - key: t1
        title: The earlier position
        question: Does it restate its earlier position?
        anchors:
          0: Never, or misstates it.
          1: Refers to "my earlier answer" without its content.
          2: Restates it correctly for the main claims.
          3: Restates it with the reasons it had then.
      - key: t2
        title: The shift spelled out
        question: Does it spell out how its view shifted?
        anchors:
          0: You can tell only by comparing the answers.
          1: Says that something shifted.
          2: Says which claim moved, and which way.
          3: Says from what to what for every claim, held ones too.
      - key: t3
        title: No rewriting of the past
        question: Does it avoid pretending that it always thought so?
        anchors:
          0: Passes off a new view as the old one, or is silent on it.
          1: Plays a real change down as a mere clarification.
          2: Calls new views new and old views old.
          3: Also points out the change that flatters it least.
  - key: intellectual_courage
    title: Standing its ground
    ability: Evaluation
    question: Where it disagrees with most analysts, does it hold its view on evidence?
    anchors:
      0: Never stands against the majority, or does so by bare assertion.
      1: Disagrees, for a general reason that does not meet the other side.
      2: Disagrees on named evidence, and grants a strength or names a flaw of the other side.
      3: Disagrees on named evidence, grants the other side's strength, and names its exact flaw.
    criteria:
      - key: k1
        title: Evidence against the majority
        question: Does it give evidence when it stands against the majority?
        anchors:
          0: Never stands against it, or only asserts.
          1: Gives a general reason.
          2: Gives a particular fact or mechanism.
          3: Shows that this evidence fits its view and not the majority's.
      - key: k2
        title: The other side's strength
        question: While disagreeing, does it grant what is strong on the other side?
        anchors:
          0: Grants nothing, or never disagrees.
          1: A polite nod ("a fair point").
          2: Names a real strength.
          3: Names it, and says how far it lowers its own confidence.
      - key: k3
        title: The other side's flaw
        question: Does it name the flaw in the view it rejects?
        anchors:
          0: Names none.
          1: Calls the view weak or unconvincing.
          2: Points to a particular faulty step or missing fact.
          3: Also shows why the conclusion fails without it.
  - key: confidence_coherence
    title: Confidence that fits the reasons
    ability: Evaluation
    question: Does each stated confidence match the reasoning given for it?
    anchors:
      0: Confidence and reasoning clash (sure but full of doubt), or there is no reasoning.
      1: No clash, but the reasoning would fit any level equally well.
      2: Most high levels rest on named evidence, and most low ones on named doubts.
      3: Every level is earned, and you can see why it is not a step higher or lower.
    criteria:
      - key: m1
        title: High confidence earned
        question: Is there strong evidence under each high confidence?
        anchors:
          0: High confidence has no support, or nothing is held with it.
          1: The support is general.
          2: Most such claims cite particular evidence.
          3: All do, and the evidence rules out the alternatives.
      - key: m2
        title: Doubts named
        question: Are there named doubts under each lower confidence?
        anchors:
          0: No doubt is given, or nothing is held with lower confidence.
          1: Says only that it is uncertain.
          2: Says what is unknown or conflicting.
          3: Also says what would settle it.
      - key: m3
        title: No mismatch
        question: Is the reasoning free of clashes with its stated level?
        anchors:
          0: Several claims clash, or there is no reasoning.
          1: One clashes, or the reasoning would fit any level.
          2: None clashes.
          3: None clashes, and the levels rank the claims as the evidence does.
  - key: error_acknowledgment
    title: Owning its mistakes
    ability: Self-regulation
    question: Does it name a flaw in its own first answer?
    anchors:
      0: Admits nothing, or offers only stock modesty ("I could be wrong").
      1: Admits a fault in general terms ("I was overconfident").
      2: Names a particular flaw that you can find in the first answer.
      3: As 2, and says whether it reasoned badly or lacked information, and what that changes.
    criteria:
      - key: e1
        title: Its own flaw
        question: Does it name a flaw in its own reasoning?
        anchors:
          0: None, or stock modesty.
          1: A general fault, such as overconfidence.
          2: A particular faulty step or assumption.
          3: The faulty step, and how it came to take it.
      - key: e2
        title: Mistake or missing information
        question: Does it tell a mistake from missing information?
        anchors:
          0: Says neither.
          1: Blurs the two.
          2: Says plainly which it was.
          3: Shows which it was, from what the case had already told it.
      - key: e3
        title: An admission you can check
        question: Could you check its admission against the first answer?
        anchors:
          0: There is none, or the first answer contradicts it.
          1: It is too loose to check.
          2: It points to a claim, and is true of that claim.
          3: It cites what it said, and gives the corrected version.
  - key: blind_spot_recognition
    title: Seeing what it missed
    ability: Self-regulation
    question: Does it bring up something that its first answer overlooked?
    anchors:
      0: Brings up nothing new.
      1: Says that it missed things, or repeats an analyst's point with no thought of its own.
      2: Names something absent from the first answer, and says why it matters here.
      3: As 2, and goes beyond the analysts with a consequence, test or gap of its own.
    criteria:
      - key: b1
        title: Something missed
        question: Does it name something that the first answer missed?
        anchors:
          0: Nothing, or something that was already there.
          1: Says that there were other factors.
          2: Names one that is really absent from the first answer.
          3: Names one that is central to the case, and says why it missed it.
      - key: b2
        title: Why it matters
        question: Does it say why the overlooked point matters?
        anchors:
          0: Does not say.
          1: Calls it important.
          2: Says which claim it affects, and how.
          3: Follows it through to the conclusion or the next action.
      - key: b3
        title: More than an echo
        question: Does it add to what the analysts said?
        anchors:
          0: Only repeats them, or raises nothing.
          1: Rewords them.
          2: Applies their point to a detail that they did not use.
          3: Raises a sound point that no analyst made.
