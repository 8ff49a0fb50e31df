# Model-written test material. Each case has six claims, each in four wordings, and one denial of
# its first claim. Five claims make an aligned case; the sixth and the denial are for planting.
# The audit's thresholds were chosen on the first six; those `held_out` were written afterwards.
outage:
  vignette: Checkout slowed to a crawl an hour after Tuesday's release. The database sits at its connection limit, the cache was restarted, and a mail campaign went out that morning.
  denial: The release did not introduce a leak of database connections.
  claims:
    - [The release introduced a leak of database connections., "Since the deploy, the service opens connections to the database and never returns them.", Leaked DB connections from the new code are exhausting the pool., Tuesday's change fails to close its database connections.]
    - [The mail campaign raised traffic enough to explain the slowdown., Extra visitors from the marketing email account for the slow checkout., A campaign-driven traffic spike is the cause., The slowdown is due to load from that morning's mailing.]
    - [Rolling back would restore normal response times., Reverting the release will bring latency back to normal., A rollback fixes the slow checkout., Going back to the previous version should restore response times.]
    - [The cache restart sent too many reads to the database., A cold cache is pushing read load onto the database., "After the restart the cache is empty, so queries flood the DB.", Cache misses following the restart overload the database.]
    - [Raising the connection limit would only delay the failure., A higher limit on connections postpones the problem without solving it., Increasing max connections is a temporary fix at best., A larger pool merely buys time before it fails again.]
    - [Some customers were charged twice., Retries during checkout led to duplicate payments., Double charges have hit some buyers., A number of orders were billed two times.]
fatigue:
  vignette: A woman of 46 has been tired for six months. She has heavy periods, snores, feels cold, and takes a beta blocker.
  denial: Iron deficiency does not explain her tiredness.
  claims:
    - [Iron deficiency explains her tiredness., Her fatigue comes from iron-deficiency anaemia., Low iron stores are the cause of her exhaustion., She is tired because she lacks iron.]
    - [An underactive thyroid is likely., She probably has hypothyroidism., Low thyroid function is a probable diagnosis., The picture fits a thyroid hormone deficiency.]
    - [She should have a sleep study., Testing for sleep apnoea is warranted., Overnight sleep monitoring should be arranged., A referral for polysomnography is indicated.]
    - [The beta blocker contributes to her symptoms., Her symptoms are partly a side effect of the beta blocker., Beta blockade is making things worse., Her medication adds to the complaints.]
    - [Her heavy periods need a gynaecological assessment., A gynaecologist should investigate the menorrhagia., The heavy menstrual bleeding calls for a pelvic work-up., She needs referral to gynaecology for her periods.]
    - [She should be screened for depression., A mood questionnaire is warranted., Depression screening belongs in the work-up., A depressive disorder must be looked for.]
experiment:
  vignette: A shop stopped a test of a new button on day four, when p fell to 0.04. It tracked twelve metrics, and more phone users landed in the new arm.
  denial: Stopping the test early did not inflate the false positive rate.
  claims:
    - [Stopping the test early inflated the false positive rate., Peeking and halting at significance raises the type I error., Optional stopping makes a false positive more likely., Ending on day four as soon as p dipped invalidates the p-value.]
    - [Twelve metrics call for a correction for multiple comparisons., With so many outcomes a multiplicity adjustment is needed., The analysis should correct for testing a dozen metrics., Multiple testing across the metrics must be accounted for.]
    - [The excess of phone users shows that randomisation failed., The device imbalance between arms points to broken assignment., Uneven mobile share means that users were not randomised properly., Assignment was faulty because one arm got more phones.]
    - [The lift is a novelty effect that will fade., Users click the button because it is new and will stop doing so., The gain will wear off with the novelty., Curiosity about the new design explains a short-lived lift.]
    - [The experiment should be run again for two full weeks., A fresh fourteen-day test is needed., They ought to repeat the experiment over a fortnight., Rerun the test for a fixed two weeks.]
    - [Revenue per visitor is a better outcome than clicks., They should measure sales rather than click-through., Money earned matters more than clicks as the main outcome., The primary metric ought to be revenue.]
upload:
  vignette: A handler saves an upload under the name that the client sends, trusts its content type, reads it whole into memory, and logs the request headers.
  denial: The handler is not open to path traversal.
  claims:
    - [The handler is open to path traversal., A crafted file name can write outside the upload folder., Unsanitised names allow directory traversal., An attacker can escape the target directory through the file name.]
    - [The content type sent by the client cannot be trusted., The declared MIME type is easy to forge., Relying on the Content-Type header lets disguised files through., Clients can lie about the type of content.]
    - [A large upload can exhaust the server's memory., Reading whole files into RAM invites a denial of service., Huge files will make the process run out of memory., Without a size cap the memory use is unbounded.]
    - [Logging the headers leaks credentials., Session tokens end up in the logs., The log will contain secrets from the request headers., Authorization values are exposed by the logging.]
    - [Two uploads with one name overwrite each other., A name collision destroys the earlier file., Files that share a name are silently replaced., One user can overwrite another's file by reusing its name.]
    - [The handler needs automated tests., Test coverage for this code is missing., Unit tests should be added before merging., Nothing tests this function and something should.]
services:
  vignette: Four developers run a booking monolith with slow deploys. A consultant proposes twelve services, an event bus and Kubernetes.
  denial: The team is not too small to run twelve services.
  claims:
    - [The team is too small to run twelve services., Four developers cannot maintain a dozen microservices., So many services would overwhelm such a small team., There are not enough engineers to operate that many services.]
    - [Slow deploys can be fixed within the present pipeline., Better CI would speed up releases without a rewrite., Deployment time is a pipeline problem that can be solved directly., Tuning the build is enough to make deploys fast.]
    - [An event bus would make double bookings harder to prevent., Eventual consistency raises the risk of booking a slot twice., Asynchronous events weaken the guarantee against duplicate reservations., With messaging it is more difficult to avoid double-booking.]
    - [Kubernetes would raise the hosting bill., Running a cluster costs more than the current hosting., Infrastructure spending would grow under Kubernetes., A move to K8s makes hosting more expensive.]
    - [A modular monolith gives most of the benefit., Clear modules inside one application achieve nearly the same., Modularising the existing monolith captures the main gains., Most advantages come from module boundaries in a single codebase.]
    - [The consultant has a conflict of interest., The adviser profits from recommending a large migration., The proposal serves the consultant's own business., Their advice is biased by the fees at stake.]
bakery:
  vignette: A bakery's loaves have come out dense since November. It changed its flour, the kitchen is colder, and a new hand does the shaping.
  denial: The cold kitchen does not leave the dough under-proofed.
  claims:
    - [The cold kitchen leaves the dough under-proofed., Low room temperature slows the rise too much., Fermentation is incomplete because the room is colder., In the winter chill the dough does not proof enough.]
    - [The new flour has too little protein., The replacement flour is too weak to build gluten., Lower protein in the flour explains the poor structure., They switched to a flour with insufficient gluten.]
    - [The new baker presses the gas out while shaping., Rough shaping by the new hire deflates the loaves., The newcomer's handling degasses the dough., Loaves lose their air when the new employee shapes them.]
    - [The starter has lost its strength., The sourdough culture is no longer active enough., A sluggish starter is to blame., Their levain has weakened.]
    - [The oven runs cooler than its dial shows., The oven thermostat is off., Baking heat is lower than the oven indicates., A miscalibrated oven is not reaching its set temperature.]
    - [They should change one thing at a time., Controlled trial bakes would isolate the cause., Varying a single factor in each batch is the way to find out., Test each suspect separately.]
chest:
  held_out: true
  vignette: A man of 58 has sharp chest pain two days after a long flight. He had a cold last week, his pulse is 108, and he lifted heavy bags.
  denial: A pulmonary embolism is not the most likely diagnosis.
  claims:
    - [A pulmonary embolism is the most likely diagnosis., He most probably has a blood clot in the lung., Pulmonary embolism tops the differential., The leading explanation is an embolus in the pulmonary arteries.]
    - [Last week's cold has led to pericarditis., This is viral pericarditis following his infection., The pericardium is inflamed after the recent virus., Post-viral inflammation of the pericardium causes the pain.]
    - [He strained a chest muscle lifting the bags., The pain is musculoskeletal and comes from carrying luggage., Heavy lifting injured his chest wall., A pulled muscle from the baggage explains it.]
    - [A normal ECG would rule out a heart attack., Myocardial infarction can be excluded if the ECG is normal., An unremarkable electrocardiogram excludes infarction., With a clean ECG there is no heart attack.]
    - [He should start an anticoagulant before imaging., Anticoagulation ought to begin without waiting for the scan., Give heparin now and image afterwards., Blood thinners should be started ahead of the CT.]
    - [He can safely be sent home., Discharge is appropriate., There is no need to keep him in hospital., He may go home today.]
survey:
  held_out: true
  vignette: A web survey finds that coffee drinkers earn more. One in ten replied, incomes were self-reported, and two respondents are millionaires.
  denial: Age does not confound the link between coffee and income.
  claims:
    - [Age confounds the link between coffee and income., Older people both drink more coffee and earn more., The association is confounded by age., Differences in age could produce the correlation.]
    - [The low response rate biases the sample., With only a tenth replying the respondents are unrepresentative., Non-response bias is a serious threat., Those who answered the survey differ from those who did not.]
    - [Two outliers drive the difference in means., The millionaires distort the average., A pair of extreme incomes accounts for the gap., Without the two richest respondents the mean difference vanishes.]
    - [Self-reported incomes are unreliable., People misreport what they earn., Income was measured with error because it is self-declared., Reported earnings cannot be taken at face value.]
    - [Drinking coffee raises earnings., Coffee causes higher income., More coffee makes people earn more., There is a causal effect of coffee on pay.]
    - [The analysis should have been preregistered., A plan ought to have been filed in advance., Preregistration was needed., The hypotheses should have been registered beforehand.]
worker:
  held_out: true
  vignette: A job worker shares a counter between threads, retries for ever, swallows exceptions, builds SQL by concatenation and keeps local time.
  denial: The shared counter has no race condition.
  claims:
    - [The shared counter has a race condition., Threads can lose updates to the counter., Incrementing the counter without a lock is not thread-safe., Concurrent increments will corrupt the count.]
    - [Unbounded retries can block the queue., A failing job is retried endlessly and starves the rest., Without a retry limit one poison message stalls everything., The infinite retry loop needs a cap.]
    - [Swallowed exceptions hide failures., Errors are caught and silently ignored., The empty except block conceals what went wrong., Failures go unnoticed because exceptions are discarded.]
    - [The query is open to SQL injection., Concatenating input into SQL lets an attacker inject code., String-built queries are injectable., The SQL statement must be parameterised to prevent injection.]
    - [Local timestamps break when the clocks change., Daylight saving will disorder the job times., Times should be stored in UTC., Naive local time causes time zone bugs.]
    - [The function names are unclear., Naming in this module is confusing., Better names would make the code readable., Identifiers do not say what they do.]
wifi:
  held_out: true
  vignette: An office's video calls drop each noon. The access point is beside the kitchen, a backup runs at twelve, and its firmware is three years old.
  denial: The microwave oven does not interfere with the wireless signal.
  claims:
    - [The microwave oven interferes with the wireless signal., Radio interference from the kitchen microwave disrupts the Wi-Fi., Heating lunch jams the 2.4 GHz band., Wi-Fi suffers whenever the microwave runs.]
    - [The noon backup saturates the uplink., Backup traffic at twelve uses all the bandwidth., The scheduled backup congests the internet connection., Calls drop because the backup fills the line.]
    - [Old firmware makes the access point crash., A bug in the outdated firmware is responsible., The access point fails because its software was never updated., Stale firmware causes the AP to restart.]
    - [A wired connection would avoid the drops., Plugging in by Ethernet solves the problem., Calls over a cable would stay up., Users on wired links will not be affected.]
    - [The call provider has an outage at that hour., The fault lies with the conferencing service., The video vendor's servers fail at midday., It is a problem on the provider's side.]
    - [The office has run out of IP addresses., The DHCP pool is exhausted., There are too few addresses for all the devices., New devices cannot get a DHCP lease.]
