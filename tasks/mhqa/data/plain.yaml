# A name is a stem and an ending. All stems have three letters and no ending
# starts another, so no name is a prefix of another.
stems: >-
  Bal Bar Bas Bel Ben Ber Bil Bir Bol Bon Bor Bos Bul Bur Cal Cam Can Car Cas Cav Cel Con Cor Cos Cul Cur Dal Dan Dar
  Das Dav Del Dem Den Der Des Dev Dil Din Dol Dom Don Dor Dos Dul Dun Dur Fal Far Fel Fen Fer Fil Fin Fir Fol Fon Ful
  Gal Gam Gan Gar Gav Gel Gem Gen Ger Gil Gir Gol Gor Gul Gur Hal Ham Han Har Hav Hel Hen Hil Hol Hon Hor Hos Hud Hul
  Hun Hur Jal Jan Jar Jas Jav Jed Jen Jer Jes Jim Jon Jor Jos Jud Jul Jun Jur Kal Kam Kan Kar Kas Kat Kel Kem Ken Ker
  Kes Kev Kil Kim Kin Kir Kol Kom Kon Kor Kos Kul Kur Lam Lan Lar Las Lat Lav Lem Len Lev Lex Lil Lim Lin Lis Liv Lom
  Lon Lor Los Lov Luc Lud Lum Lun Lux Mac Mag Mal Man Mar Mas Mat Max Med Meg Mel Men Mer Mil Min Mir Mon Mor Mos Mul
  Mun Mur Mus Nab Nad Nal Nam Nan Nar Nas Nat Nav Ned Nel Ner Nes Nev Nic Nil Nim Nin Nol Nor Nos Nov Nur Pal Pam Pan
  Par Pas Pat Pav Pel Pem Per Pil Pir Pol Pom Pon Pul Pur Rad Raf Ral Ram Ran Ras Rav Red Rel Rem Ren Rev Rex Ric Rim
  Rin Riv Rob Rod Rog Rol Rom Ron Ros Rud Rum Rus Sab Saf Sal Sam San Sar Sav Seb Sed Sel Sem Sen Ser Sev Sid Sig Sil
  Sim Sol Som Son Sor Sud Sul Sun Sur Tal Tam Tan Tar Tas Tav Ted Tel Tem Ter Tes Tex Til Tim Tin Tir Tob Tol Tom Ton
  Tor Tul Tun Tur Val Van Var Vas Ved Vel Ven Ver Ves Vic Vid Vil Vin Vir Vis Vol Von Vor Wal Wan Wel Wen Wes Wil Win
  Wol Yal Yan Yar Yor Zam Zan Zar Zel Zen Zim Zor
endings: >-
  ada ado ala alo ami ana ano ara ari ato ava avo eda elia ella ena eno ero esa eta etti eva ico ida ika ilo ima ina
  ino ion ira iro ius iva ola olo oma ona oni ora oro osa ova ula una ura uro usa ald and ard ath eld eth ith ond ost
  und berg bert by dal dan den dor ford gan gar ham kin lan ley lin low mar mer mond mont nor ric ron sen son tan ton
  van ven vey vin way well win wick wood worth
# A name that contains one of these is dropped.
unfit: >-
  anal anus arse dild dork fart horn merd moron perv semen tard tit turd urin wank culo cula
# So are the names that Debian's largest English word list (wamerican-insane)
# holds as words or proper names, and a few brands. Look up any new stem or ending.
taken: >-
  balada ballan ballow balolo barato barby barden barham barina barley barlow barolo baroni barway barwick barwin
  barwood basella basion baston belard belden belion belkin bellow belmar belmond belsen belton benami benham benoni
  bensen benwood berard berith berkin berley berton berwick biland billow boland bolden bolson bonham bonina borden
  bullan burden burford burion burley burson burwell calami calbert calico calida calima calina calion callan calley
  callow calmar calmer calusa camala camara camby camelia camella camena camilo camino camion camwood canara canard
  canari canby canella cangan canham canion canmer canola canova canula carara carby carena carida carina carius
  carley carlin carlow carola carona cartan carton carven carvey casava casina casula caswell celina celoma conand
  conard condor conima conlan conley conlin convey corby corella corena corina corley corron corson corton coruna
  corven corvin corwin cullan curara curari curby curley curson cururo curvey danava danby danella danford danika
  danilo danton darby darden darius darlan darton dasara deland delano delbert delius delmar delmer delmont delora
  delton delwin demmer demona denari denby denham densen denton derham derina derwin derwood desand desberg devina
  devlin devona devora doland dolina dolley domella domina donato donella donora dorado dorton doswell dungan durand
  durion durkin durwin durwood fallow falwell farand farden farida farika farina farley farson farwell felton fenton
  filbert filion filley filmer filosa findal finella finley folden fullan galena galina galion galley gallow galton
  galvan galven galvin galway gamari gammer gamond gangan ganton garald garand garard garava garion garlan garson
  garvey garvin garwin garwood gemara gemina gemmer genesa genion genova genson gerara gereld gerius gerkin gerona
  gerson gerton gerund gilby gilden gileno gilford gilley gilmer gilolo gilson goleta gordan gorden gorton halala
  haland halbert halford halima hallan halley hallow halona hamada hamald hamath hamberg hamden hamford hamlin handal
  hanford hangar hanley hanway harald harari harbert hardan harford harico harlan harlin harlow harmer harwell harwick
  harwin harwood helion helius helmer helmont heloma helvin henden henley henson hiland holard holberg holley holton
  honora horgan horson hudden hulton hungar hurden hurley jandal janella janeta janeva janina janith jansen janson
  jarana jarina jarvey jarvin jenson jerald jereld jerkin jeroma jessen jimmer jimson jonina jonson jorden jorgan
  joskin judsen judson julina junina junius jurara kalida kalina kalmar kalona kalvin kamina karena karina karlan
  karlin karlow karola karuna katana katari katina kation katlin kelby kelima kelson kelton kelula kelwin kenley
  kenova kenric kentan kenton kenway kenwood killow kimmer kimura kindal kinson kinura kirima kirsen kiruna kirven
  kirvin kirwin komara komura kurvey lamina lammer landan landor lanford langan lanson larena larkin lasala lasius
  lasley lassen latham lation latona latron latton lenard lenora lenova lenwood levana limbert limby limina limmer
  limosa linson linton linwood liston liveth longan lorado lordan lorida lorton lovato lucida lucina lucius luckin
  ludden lungan luxora macana macoma magena malella malena malina malley mallow malton malvin manada manado manara
  manard mandan manella manetti manius maniva manley manolo manton manway manwell manworth marala marana marara marden
  marella marena marida marika marius marley marlin marlow marola marven marwin masada masala maslin masora masson
  masula matara matina matlow matric matron matson maxima maxton medford medico medino medius medley medlin medora
  medula medusa medway medwin megara megdal melada melano melena melgar melina mellow melosa melton melvin menado
  menald menard menton menura merano merari mereta merida merima merino merkin merola merton merula merwin milden
  milena milford millan milnor milson milwell minden minford minima minion minora minton mirana moneta moneth monico
  monika monona monson monton morada morava morelia morella morena moreta morion morley morula morven morvin mosby
  mosira mosley mosora mulada mulford mulino mulius mullan mulley multan munden murton musard musella musico musion
  muslin nabby namara namath namby nansen narton nasion natika natoma natron natura navada naveta nelsen nicolo niland
  nilson nilwood nimmer noland noleta nolina norard norbert norby norden norford norina norvan norven norvin norwell
  norwood novara novato novelia novella novena palala palmar palolo paloma panada pandal pandan panino panion panola
  panora panton parada parado parana parava parella parkin parley parlin parson partan parton parula parura passen
  patana patand patella patina patola patric patwin pelado pelham pelion pellan pelson pelton perham perkin perley
  perula perwick polard pollan polson ponton pultan pulton purvey radford radion radley radnor radula ramada ramberg
  ramiro rammer ramona ramson randal randan rankin ranson rantan rasion ravana redby redden redford redmer redmond
  redway redwood reland relost remand rembert remmer remora remsen renado renard renato reneta renton renwick rimmer
  robalo roband robbert robby robena robina robolo robson rodden rodham rodina rodwood rolley rollin romana romano
  romberg romina romola romona ronion rosana roselia rosella rosena rosina rossen rosula roswell rummer sabalo sabana
  sabby sabella sabina sabino sabula saburo salada salado salami salena salesa salida salina saliva salley sallow
  saloma salton salwin samala samara samella samford samira sammer samson sandal sandan sandor sansen sanson santon
  sarena sarton selby selden selena seleta selima selina selion selmer selway selwin semina semola semora semsen
  senath sendal senora sereno sereth serkin severo sidion sidoma sidwell signor silden silico silvan simara simkin
  simlin simmer simona simson simula solana soland solano solberg soldan solion solley soloma solway somalo sonoma
  sonora sonova sudden sullan sunway talion talley tallow tamara tamari tamberg tamika tammar tamworth tanana tanberg
  tandan tanwood tarand tarton tarwood tasley tedric tellin telson terena terina termer terron terton teston texico
  texola tilden tilton timelia timmer toland tolley tomand tomkin tomlin tommer tomolo tonada tongan tonina tonkin
  torana torbert torero torino torula tungan turion turley turnor turton valero valeta valida valina valona valora
  vandal vanden varden varella varina varion varuna veleta velika velsen venada veneta venlin venola venula venusa
  verada verby verden verena verina verona vinson vinton virino virion visard visby voland voleta volost volund walley
  wallow walworth wangan wanton weland welby welkin welton wenden wesson wilbert wilden wilford wilkin willey willin
  wilmar wilmer wilona wilton winola winona winson winton wolford yallow yordan zenana zenith
