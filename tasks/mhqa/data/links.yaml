# A link leads from an entity $A to an entity $B.
#
#   ask     the question, when this is the last hop
#   phrase  how a longer question names $B. Both end in $A, so that nested
#           phrases branch to the right and stay readable at eight hops.
#   says    the wordings of the asked relation
#   rivals  two other relations between the same kinds. Neither may imply the
#           asked one, or a question would have two answers.
#
# No wording puts a type word next to a name, where a model would take it for a part.

author:
  from: book
  to: person
  ask: Who wrote $A?
  phrase: the author of $A
  says: $B wrote $A | $A was written by $B | $B is the author of $A
  rivals:
    - $B translated $A | $A was translated by $B | $B made a translation of $A
    - $B reviewed $A | $A was reviewed by $B | $A got a review from $B

birthplace:
  from: person
  to: town
  ask: Which town is the birthplace of $A?
  phrase: the birthplace of $A
  says: $A was born in $B | $B is the birthplace of $A | $B is where $A was born
  rivals:
    - $A got married in $B | $B hosted the wedding of $A | $B is where $A got married
    - $A once visited $B | $B once had a visit from $A | $A took a short trip to $B

newspaper:
  from: town
  to: newspaper
  ask: What is the local newspaper of $A?
  phrase: the local newspaper of $A
  says: $B is the local newspaper of $A | $A has $B as its local newspaper | The local paper in $A is $B
  rivals:
    - $B is banned in $A | $A has banned the sale of $B | No shop in $A may sell $B
    - $B printed a travel guide to $A | $A featured in the travel pages of $B | $B once sent a travel writer to $A

editor:
  from: newspaper
  to: person
  ask: Who edits $A?
  phrase: the editor of $A
  says: $B edits $A | $A is edited by $B | $B is the editor of $A
  rivals:
    - $B sued $A | $A was sued by $B | $B took $A to court
    - $B subscribes to $A | $A counts $B among its subscribers | $B has a subscription to $A

college:
  from: person
  to: college
  ask: Which college awarded a degree to $A?
  phrase: the college that awarded a degree to $A
  says: $A graduated from $B | $B awarded a degree to $A | $A earned a degree at $B
  rivals:
    - $A was rejected by $B | $B refused to admit $A | $A failed to get into $B
    - $A donated to $B | $B received a donation from $A | $A gave money to $B

dean:
  from: college
  to: person
  ask: Who is the dean of $A?
  phrase: the dean of $A
  says: $B is the dean of $A | $A has $B as its dean | The dean of $A is $B
  rivals:
    - $B dropped out of $A | $B left $A without finishing the course | $A lists $B as a dropout
    - $B is the gardener at $A | $A has $B as its gardener | The gardens of $A are tended by $B

campus:
  from: college
  to: town
  ask: Which town is home to $A?
  phrase: the town that is home to $A
  says: $A has its campus in $B | $B is home to $A | The campus of $A is in $B
  rivals:
    - $A runs field trips to $B | $B hosts field trips from $A | $A takes students on outings to $B
    - $A buys its books from $B | $B ships books to $A | The books at $A come from $B

savings:
  from: person
  to: bank
  ask: Which bank holds the savings of $A?
  phrase: the bank that holds the savings of $A
  says: $A keeps savings at $B | $B holds the savings of $A | $A has a savings account with $B
  rivals:
    - $A was refused a loan by $B | $B denied $A a loan | $A failed to get a loan from $B
    - $A applied for a job at $B | $B got a job application from $A | $A sought work at $B

chair:
  from: bank
  to: person
  ask: Who chairs $A?
  phrase: the chair of $A
  says: $B chairs $A | $A is chaired by $B | $B is the chair of $A
  rivals:
    - $B robbed $A | $A was robbed by $B | $B carried out a robbery at $A
    - $B audited $A | $A was audited by $B | $B checked the accounts of $A

tutor:
  from: person
  to: person
  ask: Who tutored $A?
  phrase: the tutor of $A
  says: $B tutored $A | $A was tutored by $B | $B was the tutor of $A
  rivals:
    - $B sold a house to $A | $A bought a house from $B | $B found a house buyer in $A
    - $B beat $A at chess | $A lost to $B at chess | $B won a chess match against $A

mayor:
  from: town
  to: person
  ask: Who is the mayor of $A?
  phrase: the mayor of $A
  says: $B is the mayor of $A | $A has $B as its mayor | The mayor of $A is $B
  rivals:
    - $B drew a map of $A | $A was mapped by $B | The street map of $A was drawn by $B
    - $B delivers the mail in $A | $A gets its mail from $B | The mail in $A is delivered by $B

province:
  from: town
  to: province
  ask: Which province contains $A?
  phrase: the province that contains $A
  says: $A lies in $B | $B contains $A | $A is a town in $B
  rivals:
    - $A imports grain from $B | $B exports grain to $A | $A relies on grain imported from $B
    - $A is far from $B | $B is a long way from $A | It takes days to get from $A to $B

festival:
  from: province
  to: festival
  ask: Which festival is held in $A?
  phrase: the festival held in $A
  says: $B is held in $A | $A hosts $B every year | $B takes place in $A
  rivals:
    - $B is outlawed in $A | $A has outlawed $B | It is illegal to celebrate $B in $A
    - $B is unknown in $A | Nobody in $A has heard of $B | $A has never heard of $B

sponsor:
  from: festival
  to: company
  ask: Which company sponsors $A?
  phrase: the company that sponsors $A
  says: $B sponsors $A | $A is sponsored by $B | $B is the sponsor of $A
  rivals:
    - $B boycotts $A | $A is boycotted by $B | $B has called for a boycott of $A
    - $B complained about $A | $A drew a complaint from $B | $B objected to the noise from $A

founder:
  from: company
  to: person
  ask: Who founded $A?
  phrase: the founder of $A
  says: $B founded $A | $A was founded by $B | $B is the founder of $A
  rivals:
    - $B investigated $A | $A was investigated by $B | $B led an inquiry into $A
    - $B was an intern at $A | $A took on $B as an intern | $B did an internship at $A

headquarters:
  from: company
  to: town
  ask: Which town hosts the headquarters of $A?
  phrase: the town that hosts the headquarters of $A
  says: $A is based in $B | $B hosts the headquarters of $A | $A has its headquarters in $B
  rivals:
    - $A advertises in $B | $B is full of posters for $A | $A ran an advertising campaign in $B
    - $A closed a shop in $B | $B lost its branch of $A | $A shut down its store in $B

employer:
  from: person
  to: company
  ask: Which company employs $A?
  phrase: the company that employs $A
  says: $B employs $A | $A works for $B | $A is an employee of $B
  rivals:
    - $A shops at $B | $B has $A as a customer | $A is a customer of $B
    - $A sued $B | $B was sued by $A | $A took $B to court

lender:
  from: company
  to: bank
  ask: Which bank lent money to $A?
  phrase: the bank that lent money to $A
  says: $B lent money to $A | $A borrowed from $B | $A took out a loan from $B
  rivals:
    - $B bought desks from $A | $A sold desks to $B | $B got its desks from $A
    - $B is next door to $A | $A has its offices beside $B | $B shares a wall with $A

debut:
  from: person
  to: film
  ask: Which film marked the acting debut of $A?
  phrase: the film that marked the acting debut of $A
  says: $A first acted in $B | $B marked the acting debut of $A | $A made an acting debut in $B
  rivals:
    - $A turned down $B | $A refused a part in $B | $B was made without $A
    - $A watched $B | $B was seen by $A | $A bought a ticket to see $B

source:
  from: film
  to: book
  ask: Which book was adapted into $A?
  phrase: the book that was adapted into $A
  says: $A is based on $B | $B was adapted into $A | $A is an adaptation of $B
  rivals:
    - $A is criticized in $B | $B criticizes $A | $B has a chapter attacking $A
    - $A uses $B as a prop | $B appears as a prop in $A | A copy of $B is a prop in $A

publisher:
  from: book
  to: company
  ask: Which company published $A?
  phrase: the company that published $A
  says: $B published $A | $A was published by $B | $B is the publisher of $A
  rivals:
    - $B rejected $A | $A was rejected by $B | $B turned down the manuscript of $A
    - $B is mocked in $A | $A makes fun of $B | $A contains a joke about $B

album:
  from: song
  to: album
  ask: Which album includes $A?
  phrase: the album that includes $A
  says: $B includes $A | $A is a track on $B | $A appears on $B
  rivals:
    - $B omits $A | $A was left off $B | $A was dropped from $B
    - $B is older than $A | $A was written long after $B | $B came out years before $A

band:
  from: album
  to: band
  ask: Which band recorded $A?
  phrase: the band that recorded $A
  says: $B recorded $A | $A was recorded by $B | $A is an album by $B
  rivals:
    - $B criticized $A | $A was criticized by $B | $B spoke harshly of $A
    - $B has never heard $A | $A is unknown to $B | Nobody in $B has listened to $A

drummer:
  from: band
  to: person
  ask: Who plays drums for $A?
  phrase: the drummer of $A
  says: $B plays drums for $A | $B is the drummer of $A | $A has $B on drums
  rivals:
    - $B interviewed $A | $A gave an interview to $B | $A was interviewed by $B
    - $B photographed $A | $A posed for photos by $B | $B took pictures of $A

club:
  from: person
  to: club
  ask: Which club is captained by $A?
  phrase: the club captained by $A
  says: $A captains $B | $B is captained by $A | $A is the captain of $B
  rivals:
    - $A scored against $B | $B conceded a goal to $A | $A got a goal against $B
    - $A refused to join $B | $B failed to sign $A | $A turned down an offer from $B

stadium:
  from: club
  to: stadium
  ask: What is the home ground of $A?
  phrase: the home ground of $A
  says: $A plays at home at $B | $B is the home ground of $A | $A hosts its matches at $B
  rivals:
    - $A is banned from $B | $B has banned $A | $A may not set foot in $B
    - $A lost an away match at $B | $B was the scene of an away defeat for $A | $A was beaten on a trip to $B

architect:
  from: stadium
  to: person
  ask: Who designed $A?
  phrase: the architect of $A
  says: $B designed $A | $A was designed by $B | $B was the architect of $A
  rivals:
    - $B sang at $A | $A hosted a concert by $B | $B gave a concert at $A
    - $B guards $A | $A is guarded by $B | $B is the night guard at $A

ship:
  from: person
  to: ship
  ask: Which ship is commanded by $A?
  phrase: the ship commanded by $A
  says: $A commands $B | $B is commanded by $A | $B sails under the command of $A
  rivals:
    - $A sketched $B | $B was sketched by $A | $A made a drawing of $B
    - $A was rescued by $B | $B rescued $A | $B pulled $A from the sea

shipyard:
  from: ship
  to: shipyard
  ask: Which shipyard built $A?
  phrase: the shipyard that built $A
  says: $B built $A | $A was built by $B | $B was the builder of $A
  rivals:
    - $B repaired $A | $A was repaired by $B | $A went to $B for repairs
    - $B inspected $A | $A was inspected by $B | $A passed an inspection at $B

island:
  from: shipyard
  to: island
  ask: Which island is home to $A?
  phrase: the island that is home to $A
  says: $A is located on $B | $B is home to $A | $A stands on the shore of $B
  rivals:
    - $A imports timber from $B | $B ships timber to $A | $A has its timber sent from $B
    - $A exports boats to $B | $B imports boats from $A | $A has overseas customers on $B

discoverer:
  from: island
  to: person
  ask: Who discovered $A?
  phrase: the person who discovered $A
  says: $B discovered $A | $A was discovered by $B | $B was the first to find $A
  rivals:
    - $B was exiled to $A | $A was the place of exile of $B | $B was sent into exile on $A
    - $B wrote a poem about $A | $A inspired a poem by $B | $B praised $A in a poem

painting:
  from: person
  to: painting
  ask: Which picture was painted by $A?
  phrase: the picture painted by $A
  says: $A painted $B | $B was painted by $A | $B is a painting by $A
  rivals:
    - $A restored $B | $B was restored by $A | $A did the restoration of $B
    - $A stole $B | $B was stolen by $A | $A was caught stealing $B

museum:
  from: painting
  to: museum
  ask: Which museum owns $A?
  phrase: the museum that owns $A
  says: $B owns $A | $A belongs to $B | $A is the property of $B
  rivals:
    - $B declined to buy $A | $A was turned down by $B | $B passed up the chance to buy $A
    - $B called $A a fake | $A was declared a fake by $B | $B doubts that $A is genuine

curator:
  from: museum
  to: person
  ask: Who is the curator of $A?
  phrase: the curator of $A
  says: $B is the curator of $A | $A has $B as its curator | The curator of $A is $B
  rivals:
    - $B broke into $A | $A was broken into by $B | $B committed a burglary at $A
    - $B cleans $A | $A is cleaned by $B | $B works as a cleaner at $A

disease:
  from: person
  to: disease
  ask: Which disease affects $A?
  phrase: the disease that affects $A
  says: $A suffers from $B | $B affects $A | $A is ill with $B
  rivals:
    - $A is immune to $B | $B cannot infect $A | $A has immunity to $B
    - $A studies $B | $B is studied by $A | $A wrote a thesis on $B

cure:
  from: disease
  to: drug
  ask: Which drug cures $A?
  phrase: the drug that cures $A
  says: $B cures $A | $A is cured by $B | $B is the cure for $A
  rivals:
    - $B worsens $A | $A is made worse by $B | $B aggravates $A
    - $B has no effect on $A | $A does not respond to $B | $B is useless against $A

laboratory:
  from: drug
  to: laboratory
  ask: Which laboratory developed $A?
  phrase: the laboratory that developed $A
  says: $B developed $A | $A was developed by $B | $B is the developer of $A
  rivals:
    - $B warned against $A | $A drew a warning from $B | $B declared $A unsafe
    - $B ordered samples of $A | $A was ordered by $B | $B placed an order for $A

funder:
  from: laboratory
  to: company
  ask: Which company funds $A?
  phrase: the company that funds $A
  says: $B funds $A | $A is funded by $B | $A gets its funding from $B
  rivals:
    - $B spied on $A | $A was spied on by $B | $B stole secrets from $A
    - $B cleans the windows of $A | $A has its windows cleaned by $B | $B is the window cleaner for $A

probe:
  from: comet
  to: probe
  ask: Which probe landed on $A?
  phrase: the probe that landed on $A
  says: $B landed on $A | $B touched down on $A | $A was the landing site of $B
  rivals:
    - $B missed $A | $B failed to reach $A | $A proved out of reach for $B
    - $B saw $A from afar | $A was seen from afar by $B | $B took distant pictures of $A

rocket:
  from: probe
  to: rocket
  ask: Which rocket launched $A?
  phrase: the rocket that launched $A
  says: $B launched $A | $A was launched by $B | $B carried $A into space
  rivals:
    - $B could not lift $A | $A was too heavy for $B | $B was too weak to carry $A
    - $B nearly hit $A | $A was nearly hit by $B | $A had to dodge debris from $B

manufacturer:
  from: rocket
  to: company
  ask: Which company manufactured $A?
  phrase: the company that manufactured $A
  says: $B manufactured $A | $A was made by $B | $B is the manufacturer of $A
  rivals:
    - $B insured $A | $A was insured by $B | $B provided insurance for $A
    - $B filmed $A | $A was filmed by $B | $B shot a documentary about $A

language:
  from: app
  to: language
  ask: Which programming language was used to write $A?
  phrase: the programming language used to write $A
  says: $A is written in $B | $B was used to write $A | $A was programmed in $B
  rivals:
    - $A cannot parse $B | $B is not supported by $A | $A has no support for $B
    - $A offers lessons on $B | $B is taught by $A | $A includes a course on $B

designer:
  from: language
  to: person
  ask: Who created $A?
  phrase: the creator of $A
  says: $B created $A | $A was created by $B | $B is the creator of $A
  rivals:
    - $B dislikes $A | $A is disliked by $B | $B cannot stand $A
    - $B is learning $A | $B is a beginner in $A | $A is new to $B

restaurant:
  from: dish
  to: restaurant
  ask: Which restaurant invented $A?
  phrase: the restaurant that invented $A
  says: $B invented $A | $A was invented at $B | $A was first cooked at $B
  rivals:
    - $B never serves $A | $A is never served at $B | $B keeps $A off its menu
    - $B copied $A | $A was copied by $B | $B serves an imitation of $A

supplier:
  from: restaurant
  to: farm
  ask: Which farm supplies $A?
  phrase: the farm that supplies $A
  says: $B supplies $A | $A is supplied by $B | $A gets its produce from $B
  rivals:
    - $B refuses to sell to $A | $A cannot buy from $B | $B will not deal with $A
    - $B held a party at $A | $A hosted a party for $B | $B booked $A for a party

farmer:
  from: farm
  to: person
  ask: Who owns $A?
  phrase: the owner of $A
  says: $B owns $A | $A is owned by $B | $B is the owner of $A
  rivals:
    - $B camped at $A | $A let $B camp on its land | $B once pitched a tent at $A
    - $B surveyed $A | $A was surveyed by $B | $B did a land survey of $A

winner:
  from: race
  to: horse
  ask: Which horse won $A?
  phrase: the horse that won $A
  says: $B won $A | $A was won by $B | $B finished first in $A
  rivals:
    - $B came last in $A | $B finished last in $A | Last place in $A went to $B
    - $B missed $A | $B was withdrawn from $A | $A went ahead without $B

breeder:
  from: horse
  to: farm
  ask: Which farm bred $A?
  phrase: the farm that bred $A
  says: $B bred $A | $A was bred by $B | $B is the breeder of $A
  rivals:
    - $B bid for $A | $A drew a bid from $B | $B made an offer for $A
    - $B borrowed $A | $A was lent to $B | $B had $A on loan

farmland:
  from: farm
  to: province
  ask: Which province contains the fields of $A?
  phrase: the province that contains the fields of $A
  says: $A lies in $B | $B contains the fields of $A | $A is a farm in $B
  rivals:
    - $A exports hay to $B | $B imports hay from $A | $A ships hay across the border to $B
    - $A is far from $B | $B is a long way from $A | It takes days to get from $A to $B

pollinator:
  from: plant
  to: insect
  ask: Which insect pollinates $A?
  phrase: the insect that pollinates $A
  says: $B pollinates $A | $A is pollinated by $B | $B is the pollinator of $A
  rivals:
    - $B avoids $A | $A repels $B | $B keeps away from $A
    - $B damages $A | $A is damaged by $B | $B destroys the roots of $A

predator:
  from: insect
  to: bird
  ask: Which bird feeds on $A?
  phrase: the bird that feeds on $A
  says: $B feeds on $A | $A is eaten by $B | $B preys on $A
  rivals:
    - $B fears $A | $A frightens $B | $B is afraid of $A
    - $B mimics $A | $A is imitated by $B | $B copies the sound of $A

nesting:
  from: bird
  to: island
  ask: Which island is the nesting ground of $A?
  phrase: the nesting ground of $A
  says: $A nests on $B | $B is the nesting ground of $A | $A builds its nests on $B
  rivals:
    - $A is absent from $B | $B has never had a sighting of $A | $A has never been seen on $B
    - $A is on the stamps of $B | $B put $A on a stamp | A stamp from $B shows $A
