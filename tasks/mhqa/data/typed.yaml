# A typed name is an invented word and a word that shows the kind: "Foxhaven Farm",
# or "Emma Foxhaven" for a person. The invented word is a stem and an ending.

# The word that follows, for each kind of links.yaml but "person".
kinds:
  album: Album
  app: App
  band: Band
  bank: Bank
  bird: Finch
  book: Chronicles
  club: United
  college: College
  comet: Comet
  company: Industries
  disease: Fever
  dish: Pie
  drug: Serum
  farm: Farm
  festival: Festival
  film: Movie
  horse: Stallion
  insect: Beetle
  island: Island
  laboratory: Laboratory
  language: Script
  museum: Museum
  newspaper: Gazette
  painting: Portrait
  plant: Lily
  probe: Probe
  province: Province
  race: Derby
  restaurant: Restaurant
  rocket: Rocket
  ship: Ferry
  shipyard: Shipyard
  song: Song
  stadium: Stadium
  town: Town
# Each stem and each given name is one token, and no stem starts another.
given: >-
  Aaron Adam Alan Albert Alex Alice Allen Amy Andre Andy Anna Anne Anthony Arthur Austin Ben Beth Billy Bob Brandon
  Brian Bruce Carlos Carol Charles Charlotte Chris Clark Connor Craig Daniel Dave David Donald Doug Edward Elizabeth
  Emily Emma Eric Frank Fred Gary Gene George Grant Greg Harry Henry Howard Hugh Ian Jacob Jake James Jane Jason Jean
  Jeff Jennifer Jeremy Jerry Jessica Jim Joe John Jordan Jose Josh Juan Justin Karen Kate Keith Kelly Ken Kevin Kim
  Kyle Larry Laura Lee Leon Lewis Lisa Louis Luke Marco Maria Mark Martin Mary Matt Max Michael Michelle Mike Mitch
  Neil Nick Patrick Paul Peter Philip Rachel Richard Rick Robert Roger Ron Ross Roy Ryan Sam Sarah Scott Sean Simon
  Stan Stephen Steve Susan Taylor Ted Thomas Tim Todd Tom Tony Tyler Victoria William
stems: >-
  Anchor Apple April Arch Arrow Ash Atlas Azure Badge Banner Basket Bay Beam Bean Bear Bell Berry Black Blue Bold Bone
  Boot Border Bow Box Branch Bright Broad Brown Brush Bubble Bucket Burn Bush Button Cake Camp Canvas Carbon Cargo
  Cart Castle Chain Chance Chart Chess Chief Chip Church Circle Clear Clock Cloud Coach Coal Coffee Coin Cold Comb
  Cook Cool Corn Cover Cow Craft Cream Crop Cross Crow Crystal Curve Dark Dash Day Deep Delta Diamond Dice Dock Door
  Double Dragon Dream Drop Dry Early Earth East Echo Edge Elf Ever Fair Fall Far Fig Fine Fire Fish Five Flag Flash
  Flat Flight Flow Fold Foot Forest Forge Fort Four Fox Frame Free Fresh Friday Friend Gap Gear Gem Ghost Gift Glass
  Gold Good Grace Grand Gray Great Green Ground Guard Guest Guild Half Hand Happy Hard Hat Hay Heart Heavy Helmet Hero
  Hidden High Holy Home Hook Hope Hunter Ice Idle Inner Iron Jam Jar Jet Joy Judge July June Key King Kit Knife Knight
  Lady Land Late Law Lazy Leaf Lean Lens Letter Level Light Little Lock Long Loop Lord Lost Love Low Luck Magic Main
  Major Map March Market Mask Master Match Meal Metal Middle Minor Mirror Monday Money Monkey Moon Morning Mountain
  Mouse Near New Night Nine North Nut Oak Ocean Odd Old Open Orange Outer Pack Page Paint Pale Paper Park Patch Path
  Peace Peak Pear Pen Pick Pink Pipe Pitch Plain Plate Pocket Point Pool Post Pot Power Pretty Price Prime Prince Pure
  Purple Quarter Queen Quick Quiet Rail Rain Range Rare Ray Red Rest Rich Ring River Road Robin Rock Roll Root Rose
  Round Royal Ruby Safe Saint Salt Sand Scale Scar Scroll Sea Secret Seed Seven Shadow Sharp Shell Shield Short Silver
  Simple Sing Sketch Sky Sleep Slim Slow Small Smart Smoke Smooth Snake Snap Snow Soap Soft Solar Solid Sound South
  Spark Speed Spell Spider Spin Spirit Split Spot Spring Square Staff Stamp Star Steam Steel Step Stick Still Stock
  Stone Storm Story Strange Stream Strong Sugar Summer Sun Sure Sweet Swift Table Tail Tap Ten Thin Thread Three
  Thunder Tile Tiny Toast Top Tower Toy Track Trade Trail Trap Tree Trim True Trust Turn Under Union Upper Vault Wake
  Walk Wall Warm Watch Water Wave Web Well West Wheel White Wide Wild Wind Winter Wire Wolf Wonder Wood Yellow Young
endings: >-
  beck berg borough bourne bridge brook burg bury combe cott court crest croft dale fell field ford gard gate hall ham
  haven hill holm hurst lake leigh ley marsh mere mill mont mount port ridge shaw shire shore stead strand vale view
  ville wick worth wright
# What Debian's largest English word list (wamerican-insane) holds as a word or a
# proper name is dropped. Look up any new stem or ending.
taken: >-
  anchorville applegate ashcroft ashfield ashford ashleigh ashley ashville atlasburg bayfield bayley bayport bayshore
  bayview bayville beanfield bellbrook bellmont bellport bellvale bellville berryville blackford blackville bluefield
  bluemont boneshaw boneville boxford boxholm branchdale branchport branchville broadbrook broadford broadview
  brownfield brownley brownville burnham burnley bushbeck carbondale cartridge cartwright castledale castleford
  chartley chipley churchville circleville clearbrook clearfield clearmont clearview clearville clockville cloudcroft
  coachwright coaldale coalfield coalmont coalport coalville coffeeville coldbrook combwright cookville coolville
  cornfield cornhill cornmill cornville coverdale coverley cowgate cowley crosscourt crossfield crossley crossville
  crowley crowville dayville deephaven deltaville diamondville doorstead eastbourne eastlake eastleigh edgefield
  edgehill edgeley edgemont edgeworth fairbury fairdale fairfield fairleigh fairley fairmont fairmount fairport
  fairstead fairview fallbrook farborough farleigh farley fineberg fineview firecrest firehall fishbourne footbridge
  foothill footville forestburg forestdale forestport forestville fourstrand foxborough foxburg foxcroft foxhall
  foxholm foxworth freeburg freeport freeville gapville glassport goldberg goldcrest goldfield goodfield goodview
  goodville gracemont graceville grandview grandville graycourt graymill graymont grayville greenberg greenburg
  greendale greenfield greenford greenhall greenhurst greenport greenvale greenview greenville guildford guildhall
  handley hardwick hatfield hatley hayfield hayley hayworth highgate highview homecroft homedale homeport homestead
  homeworth hopedale iceberg icefield idledale ironbridge irondale jetport junedale keyport kingfield kinglake
  kingmont knightdale landgate landville lawcourt lawford lawley littlefield littleport littleworth lockbourne
  lockport longdale longford longley longmont longport longshore longview longville longworth loveridge loveville
  loveworth lowville mainport marchmont marketstead middleborough middlebourne middlebrook middleburg middlebury
  middlefield middleport middleville moonport mousemill nearshore newberg newburg newbury newcombe newgate newhall
  newham newhaven newport northborough northport northvale northville nutley oakdale oakfield oakford oakhall oakham
  oakhurst oakley oakmont oakvale oakview oakville oceanport oceanview oceanville oldfield oldham orangeburg
  orangefield orangevale orangeville pagedale parkdale parkhall parkville penfield penhall penwright pickford pickwick
  pinkham piperidge pitchfield pitchford plainfield plainview plainville poolhall poolville postville potshaw
  pricedale princeville princewick rangeley raybourne raybrook rayford rayleigh rayville raywick redbridge redcrest
  redfield redford redshire redvale richburg richfield richford richvale richview richville riverdale rivervale
  riverview roadstead rockdale rockfield rockford rockhall rockham rockport rockvale rockview rockville roseburg
  rosedale rosehill rosemont roseville roundridge saltville sandberg sandburg sandhill sandhurst scarborough scarville
  seabeck seabrook seabury seaford seahurst seamount seaport seashore seastrand seaview silverdale skyport slimbridge
  smartville snowberg snowbridge snowfield snowville southbridge southfield southgate southmont southport southworth
  spindale springbrook springdale springfield springhill springport springvale springville starford steamburg
  steelville stockbridge stockdale stockholm stockport stockville stockwright stoneham stoneville stormberg stormville
  storyville stronghurst summerdale summerfield summerville sunburg sunbury sunfield sunstead sunview tablemount
  tailgate tapley tilewright turngate turnhall underbridge underbury undercrest undercroft underhill undermount
  undershire undershore uniondale unionhall unionport unionville upperville wakefield walkmill wallburg wallford
  waterberg waterbury waterford watergate watermill waterport waterstead waterview waterville wellford wellstead
  wellstrand westberg westborough westbrook westfield westham westleigh westley westmont westport westville westworth
  wheelwright whitefield whiteford whitehall whitehurst whiteley whiteville whitewright windham windmill winterbourne
  winterport winterville woodbourne woodbridge woodbury wooddale woodfield woodford woodlake woodley woodmere
  woodville woodworth woodwright
