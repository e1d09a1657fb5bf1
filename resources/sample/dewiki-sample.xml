<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="de">
  <siteinfo>
    <sitename>Wikipedia</sitename>
    <dbname>dewiki</dbname>
    <base>https://de.wikipedia.org/wiki/Wikipedia:Hauptseite</base>
    <generator>kgembed sample: model-written text, not from Wikipedia</generator>
    <case>first-letter</case>
    <namespaces>
      <namespace key="-2" case="first-letter">Medium</namespace>
      <namespace key="-1" case="first-letter">Spezial</namespace>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Diskussion</namespace>
      <namespace key="2" case="first-letter">Benutzer</namespace>
      <namespace key="4" case="first-letter">Wikipedia</namespace>
      <namespace key="6" case="first-letter">Datei</namespace>
      <namespace key="10" case="first-letter">Vorlage</namespace>
      <namespace key="14" case="first-letter">Kategorie</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Hund</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>1001</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="277" xml:space="preserve">Der '''Hund''' ist ein [[Haustier]] und stammt vom [[Wolf]] ab. Hunde bewachen das Haus, hüten [[Schaf]]e und helfen dem Menschen bei der Jagd. Wie die [[Katze]] ist der Hund ein [[Säugetier]] und frisst gern [[Fleisch]]. Ein junger Hund heißt Welpe.

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Katze</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>1002</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="252" xml:space="preserve">Die '''Katze''' ist ein kleines [[Säugetier]] und neben dem [[Hund]] das häufigste [[Haustier]]. Katzen jagen in der Nacht die [[Maus]] und am Tag manchen [[Vogel]]. Die Katze ist mit dem [[Löwe]]n und dem [[Tiger]] verwandt.

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Pferd</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>1003</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="214" xml:space="preserve">Das '''Pferd''' ist ein großes [[Säugetier]], das Gras frisst. Als [[Haustier]] trägt es einen Reiter oder zieht einen Wagen. Pferde leben in der Herde und sind mit dem [[Esel]] verwandt.

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Esel</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>1004</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="191" xml:space="preserve">Der '''Esel''' ist ein [[Haustier]] mit langen Ohren. Er ist kleiner als das [[Pferd]] und trägt schwere Lasten. Das [[Säugetier]] stammt aus Afrika und frisst Gras.

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Rind</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>1005</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="223" xml:space="preserve">Das '''Rind''' ist ein großes [[Haustier]], das dem Menschen [[Milch]] und [[Fleisch]] gibt. Das weibliche [[Tier]] heißt Kuh. Rinder fressen wie das [[Schaf]] und die [[Ziege]] Gras auf der Weide.

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Schaf</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>1006</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="218" xml:space="preserve">Das '''Schaf''' ist ein [[Haustier]], das Wolle, [[Milch]] und [[Fleisch]] gibt. Schafe leben in der Herde auf der Weide, oft mit der [[Ziege]]. Ein [[Hund]] schützt die Herde vor dem [[Wolf]].

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Ziege</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>1007</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="216" xml:space="preserve">Die '''Ziege''' ist ein [[Haustier]] mit Hörnern und mit dem [[Schaf]] verwandt. Das [[Säugetier]] klettert gut und frisst Gras und Blätter. Aus der [[Milch]] der Ziege macht man [[Käse]].

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Schwein</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>1008</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="217" xml:space="preserve">Das '''Schwein''' ist ein [[Haustier]], das der Mensch wie das [[Rind]] für sein [[Fleisch]] hält. Das kluge [[Säugetier]] frisst fast alles. Aus dem Fleisch vom Schwein macht man [[Wurst]].

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Huhn</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>1009</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="210" xml:space="preserve">Das '''Huhn''' ist ein [[Vogel]], den der Mensch als [[Haustier]] hält. Die Henne legt fast jeden Tag ein [[Ei]]. Hühner leben mit der [[Ente]] auf dem Hof und fürchten den [[Fuchs]].

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Haustier</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>1010</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="233" xml:space="preserve">Ein '''Haustier''' ist ein [[Tier]], das beim Menschen lebt. [[Hund]] und [[Katze]] wohnen im Haus, [[Pferd]], [[Rind]], [[Schwein]] und [[Huhn]] auf dem Hof. Auch das [[Kaninchen]] ist ein beliebtes Haustier.

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Kaninchen</title>
    <ns>0</ns>
    <id>11</id>
    <revision>
      <id>1011</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="225" xml:space="preserve">Das '''Kaninchen''' ist ein kleines [[Säugetier]] mit langen Ohren. Es frisst Gras und lebt in einem Bau unter der Erde. [[Fuchs]] und [[Adler]] jagen das Kaninchen, Kinder halten es als [[Haustier]].

[[Kategorie:Haustier]]</text>
    </revision>
  </page>
  <page>
    <title>Tier</title>
    <ns>0</ns>
    <id>12</id>
    <revision>
      <id>1012</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="220" xml:space="preserve">Ein '''Tier''' ist ein Lebewesen, das frisst, atmet und sich bewegt. Zu den Tieren gehören [[Säugetier]]e, [[Vogel|Vögel]], [[Fisch]]e und [[Insekt]]en. Die [[Biologie]] erforscht, wie Tiere leben.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Säugetier</title>
    <ns>0</ns>
    <id>13</id>
    <revision>
      <id>1013</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="227" xml:space="preserve">Ein '''Säugetier''' ist ein [[Tier]], das seine Jungen mit [[Milch]] ernährt. Die meisten Säugetiere haben ein Fell, so [[Hund]], [[Katze]], [[Bär]] und [[Maus]]. Der [[Wal]] ist das größte Säugetier.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Wolf</title>
    <ns>0</ns>
    <id>14</id>
    <revision>
      <id>1014</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="222" xml:space="preserve">Der '''Wolf''' ist ein wildes [[Säugetier]], von dem der [[Hund]] abstammt. Wölfe leben im Wald und jagen im Rudel den [[Hirsch]]. Der Wolf ist größer als der [[Fuchs]] und kleiner als der [[Bär]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Fuchs</title>
    <ns>0</ns>
    <id>15</id>
    <revision>
      <id>1015</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="187" xml:space="preserve">Der '''Fuchs''' ist ein [[Säugetier]] mit rotem Fell und mit [[Wolf]] und [[Hund]] verwandt. Er lebt im Wald und jagt in der Nacht die [[Maus]] und das [[Kaninchen]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Bär</title>
    <ns>0</ns>
    <id>16</id>
    <revision>
      <id>1016</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="192" xml:space="preserve">Der '''Bär''' ist ein großes wildes [[Säugetier]] mit dichtem Fell. Er lebt wie der [[Wolf]] im Wald, frisst Beeren und [[Fisch]] und schläft im Winter in einer Höhle.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Löwe</title>
    <ns>0</ns>
    <id>17</id>
    <revision>
      <id>1017</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="223" xml:space="preserve">Der '''Löwe''' ist eine große wilde [[Katze]], die in Afrika im Rudel jagt. Das männliche [[Tier]] trägt eine Mähne. Nur der [[Tiger]] ist größer, und den [[Elefant]]en greift der Löwe selten an.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Tiger</title>
    <ns>0</ns>
    <id>18</id>
    <revision>
      <id>1018</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="208" xml:space="preserve">Der '''Tiger''' ist die größte wilde [[Katze]] und hat ein Fell mit Streifen. Anders als der [[Löwe]] jagt er allein. Das [[Säugetier]] lebt in Asien im Wald und frisst den [[Hirsch]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Elefant</title>
    <ns>0</ns>
    <id>19</id>
    <revision>
      <id>1019</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="227" xml:space="preserve">Der '''Elefant''' ist das größte [[Säugetier]] an Land. Er hat einen Rüssel und große Ohren und frisst Gras und Blätter. Elefanten leben in Afrika neben dem [[Löwe]]n und in Asien neben dem [[Tiger]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Affe</title>
    <ns>0</ns>
    <id>20</id>
    <revision>
      <id>1020</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="223" xml:space="preserve">Der '''Affe''' ist ein kluges [[Säugetier]] und mit dem Menschen verwandt. Affen leben im Wald, klettern gut und fressen Blätter und [[Insekt]]en. Der [[Tiger]] und die [[Schlange]] jagen das [[Tier]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Maus</title>
    <ns>0</ns>
    <id>21</id>
    <revision>
      <id>1021</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="187" xml:space="preserve">Die '''Maus''' ist ein sehr kleines [[Säugetier]] mit langem Schwanz. Sie lebt im Feld und im Haus und frisst Samen. [[Katze]], [[Fuchs]] und [[Eule]] jagen die Maus.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Hirsch</title>
    <ns>0</ns>
    <id>22</id>
    <revision>
      <id>1022</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="177" xml:space="preserve">Der '''Hirsch''' ist ein [[Säugetier]], das im Wald lebt und Gras frisst. Das männliche [[Tier]] trägt ein Geweih. [[Wolf]] und [[Bär]] jagen den Hirsch.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Wal</title>
    <ns>0</ns>
    <id>23</id>
    <revision>
      <id>1023</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="159" xml:space="preserve">Der '''Wal''' ist ein [[Säugetier]], das im Meer lebt. Er schwimmt wie ein [[Fisch]], atmet aber Luft. Der [[Delfin]] ist ein kleiner Wal.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Delfin</title>
    <ns>0</ns>
    <id>24</id>
    <revision>
      <id>1024</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="158" xml:space="preserve">Der '''Delfin''' ist ein kluger kleiner [[Wal]]. Das [[Säugetier]] lebt im Meer, schwimmt schnell und jagt wie der [[Hai]] den [[Fisch]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Fisch</title>
    <ns>0</ns>
    <id>25</id>
    <revision>
      <id>1025</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="198" xml:space="preserve">Ein '''Fisch''' ist ein [[Tier]], das im Wasser lebt und mit Kiemen atmet. Der [[Hai]] ist ein Fisch, [[Wal]] und [[Delfin]] sind es nicht. Fische schwimmen im Meer und im Fluss.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Hai</title>
    <ns>0</ns>
    <id>26</id>
    <revision>
      <id>1026</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="163" xml:space="preserve">Der '''Hai''' ist ein großer [[Fisch]] mit scharfen Zähnen. Das [[Tier]] lebt im Meer und jagt andere Fische, manchmal auch einen [[Delfin]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Vogel</title>
    <ns>0</ns>
    <id>27</id>
    <revision>
      <id>1027</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="201" xml:space="preserve">Ein '''Vogel''' ist ein [[Tier]] mit Federn, zwei Flügeln und einem Schnabel. Vögel bauen ein Nest und legen Eier. [[Adler]], [[Eule]] und [[Ente]] fliegen gut, das [[Huhn]] kaum.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Adler</title>
    <ns>0</ns>
    <id>28</id>
    <revision>
      <id>1028</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="174" xml:space="preserve">Der '''Adler''' ist ein großer [[Vogel]] mit scharfen Augen. Er jagt am Tag das [[Kaninchen]] und den [[Fisch]], während die [[Eule]] in der Nacht jagt.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Eule</title>
    <ns>0</ns>
    <id>29</id>
    <revision>
      <id>1029</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="170" xml:space="preserve">Die '''Eule''' ist ein [[Vogel]] mit großen Augen, der im Wald lebt. Anders als der [[Adler]] jagt das [[Tier]] in der Nacht, vor allem die [[Maus]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Ente</title>
    <ns>0</ns>
    <id>30</id>
    <revision>
      <id>1030</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="175" xml:space="preserve">Die '''Ente''' ist ein [[Vogel]], der auf dem Wasser schwimmt. Enten fressen Gras und [[Insekt]]en. Der Mensch hält sie wie das [[Huhn]] als [[Haustier]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Schlange</title>
    <ns>0</ns>
    <id>31</id>
    <revision>
      <id>1031</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="180" xml:space="preserve">Die '''Schlange''' ist ein langes [[Tier]] ohne Beine. Manche Schlangen töten mit Gift. Sie fressen die [[Maus]] und den [[Vogel]] und fürchten den [[Adler]].

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Insekt</title>
    <ns>0</ns>
    <id>32</id>
    <revision>
      <id>1032</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="178" xml:space="preserve">Ein '''Insekt''' ist ein kleines [[Tier]] mit sechs Beinen. Viele Insekten fliegen, so die [[Biene]]. Mancher [[Vogel]] und mancher [[Fisch]] frisst Insekten.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Biene</title>
    <ns>0</ns>
    <id>33</id>
    <revision>
      <id>1033</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="179" xml:space="preserve">Die '''Biene''' ist ein [[Insekt]], das von Blüte zu Blüte fliegt. Das [[Tier]] lebt in einem großen Volk und macht [[Honig]], den auch der [[Bär]] frisst.

[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Stadt</title>
    <ns>0</ns>
    <id>34</id>
    <revision>
      <id>1034</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="222" xml:space="preserve">Eine '''Stadt''' ist ein großer Ort mit vielen Einwohnern, Straßen und Häusern. [[Berlin]], [[Köln]] und [[Paris]] sind große Städte. Die Stadt, in der die Regierung sitzt, heißt [[Hauptstadt]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Hauptstadt</title>
    <ns>0</ns>
    <id>35</id>
    <revision>
      <id>1035</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="204" xml:space="preserve">Die '''Hauptstadt''' ist die [[Stadt]], in der die Regierung und meist das Parlament von einem Land sitzen. [[Berlin]], [[Paris]], [[Rom]], [[London]] und [[Tokio]] sind Hauptstädte.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Berlin</title>
    <ns>0</ns>
    <id>36</id>
    <revision>
      <id>1036</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="362" xml:space="preserve">{{Infobox Stadt
| Name = Berlin
| Staat = [[Deutschland]]
| Fluss = Spree
}}
'''Berlin''' ist die [[Hauptstadt]] von [[Deutschland]] und vor [[Hamburg]] und [[München]] die größte [[Stadt]] im Land. Die Stadt liegt an der Spree.

== Geschichte ==
Von 1961 bis 1989 teilte eine Mauer Berlin. Heute sitzen Regierung und Parlament in Berlin.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Köln</title>
    <ns>0</ns>
    <id>37</id>
    <revision>
      <id>1037</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="291" xml:space="preserve">{{Infobox Stadt
| Name = Köln
| Staat = [[Deutschland]]
| Fluss = [[Rhein]]
}}
'''Köln''' ist eine große [[Stadt]] am [[Rhein]] im Westen von [[Deutschland]]. Die Stadt ist für den Dom und den Karneval bekannt. [[Aachen]] liegt westlich von Köln, [[Bonn]] südlich.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Aachen</title>
    <ns>0</ns>
    <id>38</id>
    <revision>
      <id>1038</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="219" xml:space="preserve">'''Aachen''' ist eine [[Stadt]] im Westen von [[Deutschland]], nahe bei [[Köln]] und an der Grenze zu [[Belgien]]. Karl der Große ließ in Aachen die Kirche bauen, die heute der Dom der Stadt ist.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Bonn</title>
    <ns>0</ns>
    <id>39</id>
    <revision>
      <id>1039</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="166" xml:space="preserve">'''Bonn''' ist eine [[Stadt]] am [[Rhein]] südlich von [[Köln]]. Vor [[Berlin]] war Bonn die [[Hauptstadt]] der Bundesrepublik [[Deutschland]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Hamburg</title>
    <ns>0</ns>
    <id>40</id>
    <revision>
      <id>1040</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="174" xml:space="preserve">'''Hamburg''' ist eine große [[Stadt]] im Norden von [[Deutschland]] und hat den größten Hafen im Land. Nur [[Berlin]] hat mehr Einwohner als Hamburg.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>München</title>
    <ns>0</ns>
    <id>41</id>
    <revision>
      <id>1041</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="186" xml:space="preserve">'''München''' ist eine große [[Stadt]] im Süden von [[Deutschland]] und die [[Hauptstadt]] von Bayern. Die Stadt liegt nahe bei den Alpen und bei [[Österreich]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Wien</title>
    <ns>0</ns>
    <id>42</id>
    <revision>
      <id>1042</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="168" xml:space="preserve">'''Wien''' ist die [[Hauptstadt]] von [[Österreich]] und liegt an der [[Donau]]. Die [[Stadt]] ist für ihre Schlösser und ihre [[Oper]] bekannt.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Paris</title>
    <ns>0</ns>
    <id>43</id>
    <revision>
      <id>1043</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="212" xml:space="preserve">'''Paris''' ist die [[Hauptstadt]] von [[Frankreich]] und liegt an der Seine. Die [[Stadt]] ist für den Eiffelturm bekannt. Ein schneller Zug verbindet Paris mit [[London]] und [[Brüssel]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>London</title>
    <ns>0</ns>
    <id>44</id>
    <revision>
      <id>1044</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="165" xml:space="preserve">'''London''' ist die [[Hauptstadt]] von [[England]] und liegt an der Themse. Wie [[Paris]] gehört die [[Stadt]] zu den größten in [[Europa]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Rom</title>
    <ns>0</ns>
    <id>45</id>
    <revision>
      <id>1045</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="181" xml:space="preserve">'''Rom''' ist die [[Hauptstadt]] von [[Italien]] und liegt am Tiber. Die alte [[Stadt]] war das Zentrum von einem großen Reich, zu dem auch [[Köln]] gehörte.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Madrid</title>
    <ns>0</ns>
    <id>46</id>
    <revision>
      <id>1046</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="151" xml:space="preserve">'''Madrid''' ist die [[Hauptstadt]] von [[Spanien]] und liegt in der Mitte vom Land. Die [[Stadt]] hat mehr Einwohner als [[Rom]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Moskau</title>
    <ns>0</ns>
    <id>47</id>
    <revision>
      <id>1047</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="161" xml:space="preserve">'''Moskau''' ist die [[Hauptstadt]] von [[Russland]] und eine der größten Städte in [[Europa]]. Im Zentrum der [[Stadt]] steht der Kreml.

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Tokio</title>
    <ns>0</ns>
    <id>48</id>
    <revision>
      <id>1048</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="152" xml:space="preserve">'''Tokio''' ist die [[Hauptstadt]] von [[Japan]] und liegt am Meer. Die [[Stadt]] hat mehr Einwohner als [[London]] oder [[Paris]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Brüssel</title>
    <ns>0</ns>
    <id>49</id>
    <revision>
      <id>1049</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="189" xml:space="preserve">'''Brüssel''' ist die [[Hauptstadt]] von [[Belgien]]. In der [[Stadt]] beraten die Regierungen aus [[Europa]]. Ein Zug verbindet Brüssel mit [[Aachen]] und [[Köln]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Warschau</title>
    <ns>0</ns>
    <id>50</id>
    <revision>
      <id>1050</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="155" xml:space="preserve">'''Warschau''' ist die [[Hauptstadt]] von [[Polen]] und liegt an der Weichsel. Die [[Stadt]] liegt zwischen [[Berlin]] und [[Moskau]].

[[Kategorie:Stadt]]</text>
    </revision>
  </page>
  <page>
    <title>Deutschland</title>
    <ns>0</ns>
    <id>51</id>
    <revision>
      <id>1051</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="269" xml:space="preserve">'''Deutschland''' ist ein Land in der Mitte von [[Europa]]. Die [[Hauptstadt]] ist [[Berlin]], weitere große Städte sind [[Hamburg]], [[München]] und [[Köln]]. Deutschland grenzt an [[Frankreich]], [[Polen]], [[Österreich]] und die [[Schweiz]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Frankreich</title>
    <ns>0</ns>
    <id>52</id>
    <revision>
      <id>1052</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="188" xml:space="preserve">'''Frankreich''' ist ein Land im Westen von [[Europa]] mit der [[Hauptstadt]] [[Paris]]. Frankreich grenzt an [[Deutschland]], [[Belgien]], [[Italien]] und [[Spanien]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Italien</title>
    <ns>0</ns>
    <id>53</id>
    <revision>
      <id>1053</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="184" xml:space="preserve">'''Italien''' ist ein Land im Süden von [[Europa]] mit der [[Hauptstadt]] [[Rom]]. Italien grenzt im Norden an [[Frankreich]], die [[Schweiz]] und [[Österreich]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Spanien</title>
    <ns>0</ns>
    <id>54</id>
    <revision>
      <id>1054</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="197" xml:space="preserve">'''Spanien''' ist ein Land im Südwesten von [[Europa]] mit der [[Hauptstadt]] [[Madrid]]. Spanien grenzt an Portugal und [[Frankreich]] und liegt wie [[Italien]] am Mittelmeer.

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>England</title>
    <ns>0</ns>
    <id>55</id>
    <revision>
      <id>1055</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="176" xml:space="preserve">'''England''' ist ein Land auf einer Insel im Nordwesten von [[Europa]]. Die [[Hauptstadt]] ist [[London]]. Ein Tunnel verbindet England mit [[Frankreich]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Österreich</title>
    <ns>0</ns>
    <id>56</id>
    <revision>
      <id>1056</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="206" xml:space="preserve">'''Österreich''' ist ein Land in der Mitte von [[Europa]] mit der [[Hauptstadt]] [[Wien]]. Österreich liegt in den Alpen und grenzt an [[Deutschland]], [[Italien]] und die [[Schweiz]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Schweiz</title>
    <ns>0</ns>
    <id>57</id>
    <revision>
      <id>1057</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="185" xml:space="preserve">Die '''Schweiz''' ist ein Land in den Alpen, in dem der [[Rhein]] entspringt. Die Schweiz grenzt an [[Deutschland]], [[Frankreich]], [[Italien]] und [[Österreich]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Belgien</title>
    <ns>0</ns>
    <id>58</id>
    <revision>
      <id>1058</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="188" xml:space="preserve">'''Belgien''' ist ein kleines Land im Westen von [[Europa]] mit der [[Hauptstadt]] [[Brüssel]]. Belgien grenzt an [[Frankreich]] und bei [[Aachen]] an [[Deutschland]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Polen</title>
    <ns>0</ns>
    <id>59</id>
    <revision>
      <id>1059</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="168" xml:space="preserve">'''Polen''' ist ein Land in [[Europa]] mit der [[Hauptstadt]] [[Warschau]]. Polen grenzt im Westen an [[Deutschland]] und im Norden an [[Russland]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Russland</title>
    <ns>0</ns>
    <id>60</id>
    <revision>
      <id>1060</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="184" xml:space="preserve">'''Russland''' ist das größte Land der Erde und liegt in [[Europa]] und Asien. Die [[Hauptstadt]] ist [[Moskau]]. Im Osten trennt das Meer Russland von [[Japan]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Japan</title>
    <ns>0</ns>
    <id>61</id>
    <revision>
      <id>1061</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="156" xml:space="preserve">'''Japan''' ist ein Land aus vielen Inseln im Osten von Asien. Die [[Hauptstadt]] ist [[Tokio]]. Nördlich von Japan liegt [[Russland]].

[[Kategorie:Land]]</text>
    </revision>
  </page>
  <page>
    <title>Europa</title>
    <ns>0</ns>
    <id>62</id>
    <revision>
      <id>1062</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="203" xml:space="preserve">'''Europa''' ist ein Kontinent mit vielen Ländern, darunter [[Deutschland]], [[Frankreich]], [[Italien]] und [[Spanien]]. [[Rhein]] und [[Donau]] sind große Flüsse in Europa.

[[Kategorie:Geographie]]</text>
    </revision>
  </page>
  <page>
    <title>Fluss</title>
    <ns>0</ns>
    <id>63</id>
    <revision>
      <id>1063</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="193" xml:space="preserve">Ein '''Fluss''' ist ein Gewässer, das von der Quelle zum Meer fließt. Manche [[Stadt]] liegt an einem Fluss, so [[Köln]] am [[Rhein]] und [[Wien]] an der [[Donau]].

[[Kategorie:Geographie]]</text>
    </revision>
  </page>
  <page>
    <title>Rhein</title>
    <ns>0</ns>
    <id>64</id>
    <revision>
      <id>1064</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="174" xml:space="preserve">Der '''Rhein''' ist ein [[Fluss]] in [[Europa]]. Er fließt von der [[Schweiz]] durch [[Deutschland]] zur Nordsee, vorbei an [[Bonn]] und [[Köln]].

[[Kategorie:Geographie]]</text>
    </revision>
  </page>
  <page>
    <title>Donau</title>
    <ns>0</ns>
    <id>65</id>
    <revision>
      <id>1065</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="191" xml:space="preserve">Die '''Donau''' ist ein [[Fluss]] in [[Europa]] und länger als der [[Rhein]]. Sie fließt von [[Deutschland]] durch [[Österreich]] und [[Wien]] zum Schwarzen Meer.

[[Kategorie:Geographie]]</text>
    </revision>
  </page>
  <page>
    <title>Luftfahrt</title>
    <ns>0</ns>
    <id>66</id>
    <revision>
      <id>1066</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="230" xml:space="preserve">Die '''Luftfahrt''' befördert Menschen und Fracht durch die Luft. Sie begann mit dem [[Ballon]] und dem [[Luftschiff]]. Heute fliegen [[Flugzeug]] und [[Hubschrauber]] von einem [[Flughafen]] zum anderen.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Flugzeug</title>
    <ns>0</ns>
    <id>67</id>
    <revision>
      <id>1067</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="232" xml:space="preserve">Ein '''Flugzeug''' besteht aus dem [[Rumpf]], den [[Tragfläche]]n, dem [[Fahrwerk]] und meist einem [[Triebwerk]]. Im Flug trägt der [[Auftrieb]] das Flugzeug. Der [[Pilot]] steuert es aus dem [[Cockpit]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Tragfläche</title>
    <ns>0</ns>
    <id>68</id>
    <revision>
      <id>1068</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="344" xml:space="preserve">Die '''Tragfläche''' ist der Teil von einem [[Flugzeug]], der den [[Auftrieb]] erzeugt. Ihr Profil lenkt die Luft nach unten.

== Form ==
Eine lange, schmale Tragfläche hat wenig [[Luftwiderstand]] und gibt dem [[Segelflugzeug]] eine hohe [[Gleitzahl]]. Die [[Aerodynamik]] erforscht die Strömung um die Tragfläche.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Auftrieb</title>
    <ns>0</ns>
    <id>69</id>
    <revision>
      <id>1069</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="201" xml:space="preserve">Der '''Auftrieb''' ist die [[Kraft]], die ein [[Flugzeug]] in der Luft hält. Er entsteht an der [[Tragfläche]] und wächst wie der [[Luftwiderstand]] mit der Geschwindigkeit.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Luftwiderstand</title>
    <ns>0</ns>
    <id>70</id>
    <revision>
      <id>1070</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="239" xml:space="preserve">Der '''Luftwiderstand''' ist die [[Kraft]], die ein [[Flugzeug]] im Flug bremst. Das [[Triebwerk]] überwindet ihn mit seinem [[Schub]]. Eine gute [[Tragfläche]] erzeugt viel [[Auftrieb]] und wenig Luftwiderstand.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Gleitzahl</title>
    <ns>0</ns>
    <id>71</id>
    <revision>
      <id>1071</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="238" xml:space="preserve">Die '''Gleitzahl''' ist das Verhältnis von [[Auftrieb]] zu [[Luftwiderstand]]. Sie sagt, wie weit ein [[Flugzeug]] ohne [[Schub]] gleitet. Die lange [[Tragfläche]] gibt dem [[Segelflugzeug]] eine hohe Gleitzahl.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Schub</title>
    <ns>0</ns>
    <id>72</id>
    <revision>
      <id>1072</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="200" xml:space="preserve">Der '''Schub''' ist die [[Kraft]], die ein [[Flugzeug]] oder eine [[Rakete]] antreibt. Ein [[Propeller]] oder ein [[Triebwerk]] erzeugt den Schub gegen den [[Luftwiderstand]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Aerodynamik</title>
    <ns>0</ns>
    <id>73</id>
    <revision>
      <id>1073</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="209" xml:space="preserve">Die '''Aerodynamik''' ist das Gebiet der [[Physik]], das die Strömung der Luft erforscht. Sie erklärt [[Auftrieb]] und [[Luftwiderstand]] an der [[Tragfläche]] und am [[Propeller]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Hubschrauber</title>
    <ns>0</ns>
    <id>74</id>
    <revision>
      <id>1074</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="218" xml:space="preserve">Ein '''Hubschrauber''' erzeugt den [[Auftrieb]] mit einem Rotor statt mit einer [[Tragfläche]]. Anders als ein [[Flugzeug]] startet er senkrecht, und der [[Pilot]] braucht keine [[Landebahn]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Segelflugzeug</title>
    <ns>0</ns>
    <id>75</id>
    <revision>
      <id>1075</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="211" xml:space="preserve">Ein '''Segelflugzeug''' ist ein leichtes [[Flugzeug]] ohne [[Triebwerk]]. Mit langen [[Tragfläche]]n und einer hohen [[Gleitzahl]] fliegt der [[Pilot]] in steigender Luft viele Stunden.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Pilot</title>
    <ns>0</ns>
    <id>76</id>
    <revision>
      <id>1076</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="175" xml:space="preserve">Ein '''Pilot''' steuert ein [[Flugzeug]] oder einen [[Hubschrauber]]. Er sitzt im [[Cockpit]] und spricht bei Start und Landung mit dem [[Flughafen]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Flughafen</title>
    <ns>0</ns>
    <id>77</id>
    <revision>
      <id>1077</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="210" xml:space="preserve">Auf einem '''Flughafen''' starten und landen [[Flugzeug]]e. Er hat eine [[Landebahn]], einen Turm und Hallen für Passagiere. Jede [[Fluggesellschaft]] zahlt dem Flughafen eine Gebühr.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Landebahn</title>
    <ns>0</ns>
    <id>78</id>
    <revision>
      <id>1078</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="195" xml:space="preserve">Die '''Landebahn''' ist die lange Bahn auf dem [[Flughafen]], auf der ein [[Flugzeug]] startet und landet. Der [[Pilot]] setzt mit dem [[Fahrwerk]] auf der Landebahn auf.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Fluggesellschaft</title>
    <ns>0</ns>
    <id>79</id>
    <revision>
      <id>1079</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="180" xml:space="preserve">Eine '''Fluggesellschaft''' ist ein Unternehmen der [[Luftfahrt]]. Ihre [[Pilot]]en bringen Passagiere mit dem [[Flugzeug]] von [[Flughafen]] zu Flughafen.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Cockpit</title>
    <ns>0</ns>
    <id>80</id>
    <revision>
      <id>1080</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="177" xml:space="preserve">Das '''Cockpit''' ist der Raum vorn im [[Rumpf]], in dem der [[Pilot]] sitzt. Die Anzeigen im Cockpit nennen Höhe und Geschwindigkeit vom [[Flugzeug]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Rumpf</title>
    <ns>0</ns>
    <id>81</id>
    <revision>
      <id>1081</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="199" xml:space="preserve">Der '''Rumpf''' ist der Körper von einem [[Flugzeug]]. Er enthält das [[Cockpit]] und die Kabine für Passagiere. Am Rumpf sitzen die [[Tragfläche]]n und das [[Fahrwerk]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Fahrwerk</title>
    <ns>0</ns>
    <id>82</id>
    <revision>
      <id>1082</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="183" xml:space="preserve">Das '''Fahrwerk''' trägt ein [[Flugzeug]] auf der [[Landebahn]]. Im Flug zieht der [[Pilot]] die Räder in den [[Rumpf]], damit der [[Luftwiderstand]] sinkt.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Triebwerk</title>
    <ns>0</ns>
    <id>83</id>
    <revision>
      <id>1083</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="191" xml:space="preserve">Ein '''Triebwerk''' ist der Motor von einem [[Flugzeug]]. Es hängt oft unter der [[Tragfläche]] und erzeugt den [[Schub]] mit einem Strahl oder einem [[Propeller]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Propeller</title>
    <ns>0</ns>
    <id>84</id>
    <revision>
      <id>1084</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="184" xml:space="preserve">Ein '''Propeller''' hat Blätter, die wie eine [[Tragfläche]] geformt sind. Das [[Triebwerk]] dreht den Propeller, und er gibt dem [[Flugzeug]] den [[Schub]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Ballon</title>
    <ns>0</ns>
    <id>85</id>
    <revision>
      <id>1085</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="197" xml:space="preserve">Ein '''Ballon''' steigt, weil das Gas in seiner Hülle leichter ist als Luft. Anders als das [[Luftschiff]] fliegt er mit dem Wind. Mit dem Ballon begann die [[Luftfahrt]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Luftschiff</title>
    <ns>0</ns>
    <id>86</id>
    <revision>
      <id>1086</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="189" xml:space="preserve">Ein '''Luftschiff''' schwebt wie ein [[Ballon]], hat aber [[Propeller]] und lässt sich steuern. In der [[Luftfahrt]] hat das [[Flugzeug]] das Luftschiff abgelöst.

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Rakete</title>
    <ns>0</ns>
    <id>87</id>
    <revision>
      <id>1087</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="187" xml:space="preserve">Eine '''Rakete''' braucht für ihren [[Schub]] keine Luft und keine [[Tragfläche]]. Ihr [[Triebwerk]] trägt sie höher als jedes [[Flugzeug]], bis zum [[Mond]].

[[Kategorie:Luftfahrt]]</text>
    </revision>
  </page>
  <page>
    <title>Musik</title>
    <ns>0</ns>
    <id>88</id>
    <revision>
      <id>1088</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="208" xml:space="preserve">'''Musik''' ist die Kunst, Töne zu ordnen. Sie besteht aus [[Melodie]], [[Rhythmus]] und Harmonie. Ein [[Komponist]] schreibt Musik, ein [[Orchester]] spielt sie, ein [[Chor]] singt sie.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Melodie</title>
    <ns>0</ns>
    <id>89</id>
    <revision>
      <id>1089</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="190" xml:space="preserve">Eine '''Melodie''' ist eine Folge von Tönen in einem [[Rhythmus]]. In der [[Musik]] singt ein [[Sänger]] die Melodie von einem [[Lied]], oder die [[Geige]] spielt sie.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Rhythmus</title>
    <ns>0</ns>
    <id>90</id>
    <revision>
      <id>1090</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="179" xml:space="preserve">Der '''Rhythmus''' ordnet die Töne der [[Musik]] in der Zeit. Die [[Trommel]] schlägt den Rhythmus zur [[Melodie]], besonders im [[Jazz]] und beim [[Tanz]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Lied</title>
    <ns>0</ns>
    <id>91</id>
    <revision>
      <id>1091</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="185" xml:space="preserve">Ein '''Lied''' ist ein kurzes Stück [[Musik]] mit Text und [[Melodie]]. Ein [[Sänger]] oder ein [[Chor]] singt das Lied, oft zur [[Gitarre]] oder zum [[Klavier]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Sänger</title>
    <ns>0</ns>
    <id>92</id>
    <revision>
      <id>1092</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="168" xml:space="preserve">Ein '''Sänger''' macht [[Musik]] mit seiner Stimme. Er singt ein [[Lied]] im [[Konzert]], eine Rolle in der [[Oper]] oder mit anderen im [[Chor]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Chor</title>
    <ns>0</ns>
    <id>93</id>
    <revision>
      <id>1093</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="166" xml:space="preserve">Ein '''Chor''' ist eine Gruppe von [[Sänger]]n. Er singt ein [[Lied]] mit mehreren Stimmen oder tritt mit dem [[Orchester]] in der [[Oper]] auf.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Oper</title>
    <ns>0</ns>
    <id>94</id>
    <revision>
      <id>1094</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="200" xml:space="preserve">Eine '''Oper''' ist Theater mit [[Musik]]. [[Sänger]] und [[Chor]] stehen auf der Bühne, das [[Orchester]] begleitet sie. [[Wolfgang Amadeus Mozart|Mozart]] schrieb viele Opern.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Orchester</title>
    <ns>0</ns>
    <id>95</id>
    <revision>
      <id>1095</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="188" xml:space="preserve">Ein '''Orchester''' ist eine große Gruppe von Musikern mit [[Geige]], [[Flöte]], [[Trompete]] und [[Trommel]]. Im [[Konzert]] spielt das Orchester eine [[Sinfonie]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Sinfonie</title>
    <ns>0</ns>
    <id>96</id>
    <revision>
      <id>1096</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="184" xml:space="preserve">Eine '''Sinfonie''' ist ein langes Werk der [[Musik]] für [[Orchester]], meist in vier Sätzen. Der [[Komponist]] [[Ludwig van Beethoven]] schrieb neun Sinfonien.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Konzert</title>
    <ns>0</ns>
    <id>97</id>
    <revision>
      <id>1097</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="188" xml:space="preserve">In einem '''Konzert''' spielen Musiker vor Publikum. Auf der Bühne steht ein [[Orchester]], ein [[Sänger]] oder eine Band, die [[Jazz]] oder andere [[Musik]] spielt.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Komponist</title>
    <ns>0</ns>
    <id>98</id>
    <revision>
      <id>1098</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="203" xml:space="preserve">Ein '''Komponist''' schreibt [[Musik]], etwa ein [[Lied]], eine [[Oper]] oder eine [[Sinfonie]]. [[Johann Sebastian Bach]] und [[Wolfgang Amadeus Mozart]] sind berühmte Komponisten.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Klavier</title>
    <ns>0</ns>
    <id>99</id>
    <revision>
      <id>1099</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="201" xml:space="preserve">Das '''Klavier''' ist ein Instrument mit Tasten und Saiten. Im [[Konzert]] begleitet es den [[Sänger]] oder die [[Geige]]. Fast jeder [[Komponist]] schrieb [[Musik]] für Klavier.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Geige</title>
    <ns>0</ns>
    <id>100</id>
    <revision>
      <id>1100</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="193" xml:space="preserve">Die '''Geige''' ist ein Instrument mit vier Saiten, das man mit einem Bogen spielt. Im [[Orchester]] hat die Geige oft die [[Melodie]]. Sie ist kleiner als die [[Gitarre]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Gitarre</title>
    <ns>0</ns>
    <id>101</id>
    <revision>
      <id>1101</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="182" xml:space="preserve">Die '''Gitarre''' ist ein Instrument mit sechs Saiten. Ein [[Sänger]] begleitet mit der Gitarre sein [[Lied]], und im [[Jazz]] spielt sie neben dem [[Klavier]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Flöte</title>
    <ns>0</ns>
    <id>102</id>
    <revision>
      <id>1102</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="183" xml:space="preserve">Die '''Flöte''' ist ein Instrument mit hellem Ton, in das man bläst. Im [[Orchester]] spielt sie die [[Melodie]] mit der [[Geige]], leiser als die [[Trompete]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Trompete</title>
    <ns>0</ns>
    <id>103</id>
    <revision>
      <id>1103</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="174" xml:space="preserve">Die '''Trompete''' ist ein lautes Instrument aus Blech, in das man wie in die [[Flöte]] bläst. Man hört die Trompete im [[Orchester]] und im [[Jazz]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Trommel</title>
    <ns>0</ns>
    <id>104</id>
    <revision>
      <id>1104</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="153" xml:space="preserve">Die '''Trommel''' ist ein Instrument, das man schlägt. Sie gibt der [[Musik]] den [[Rhythmus]], im [[Orchester]] wie beim [[Tanz]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Jazz</title>
    <ns>0</ns>
    <id>105</id>
    <revision>
      <id>1105</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="189" xml:space="preserve">'''Jazz''' ist eine [[Musik]] aus Amerika mit starkem [[Rhythmus]]. Die Musiker erfinden im [[Konzert]] neue [[Melodie]]n auf [[Trompete]], [[Klavier]] und [[Gitarre]].

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Tanz</title>
    <ns>0</ns>
    <id>106</id>
    <revision>
      <id>1106</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="169" xml:space="preserve">'''Tanz''' ist Bewegung zur [[Musik]]. Die Schritte folgen dem [[Rhythmus]] der [[Trommel]] oder der [[Melodie]]. Auch in der [[Oper]] gibt es Tanz.

[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Ludwig van Beethoven</title>
    <ns>0</ns>
    <id>107</id>
    <revision>
      <id>1107</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="199" xml:space="preserve">'''Ludwig van Beethoven''' war ein [[Komponist]] aus [[Bonn]], der in [[Wien]] lebte. Beethoven schrieb neun [[Sinfonie]]n, eine [[Oper]] und viel [[Musik]] für [[Klavier]].

[[Kategorie:Komponist]]</text>
    </revision>
  </page>
  <page>
    <title>Wolfgang Amadeus Mozart</title>
    <ns>0</ns>
    <id>108</id>
    <revision>
      <id>1108</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="187" xml:space="preserve">'''Wolfgang Amadeus Mozart''' war ein [[Komponist]] aus Salzburg. Mozart spielte schon als Kind [[Klavier]] und [[Geige]] und schrieb [[Oper]]n und [[Sinfonie]]n.

[[Kategorie:Komponist]]</text>
    </revision>
  </page>
  <page>
    <title>Johann Sebastian Bach</title>
    <ns>0</ns>
    <id>109</id>
    <revision>
      <id>1109</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="202" xml:space="preserve">'''Johann Sebastian Bach''' war ein [[Komponist]] aus Eisenach. Bach schrieb [[Musik]] für Orgel, [[Chor]] und [[Orchester]], die [[Ludwig van Beethoven|Beethoven]] bewunderte.

[[Kategorie:Komponist]]</text>
    </revision>
  </page>
  <page>
    <title>Lebensmittel</title>
    <ns>0</ns>
    <id>110</id>
    <revision>
      <id>1110</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="239" xml:space="preserve">'''Lebensmittel''' sind alles, was der Mensch isst und trinkt. Dazu gehören [[Brot]], [[Fleisch]], [[Obst]], [[Gemüse]] und [[Milch]]. In der Küche kocht man daraus eine [[Suppe]] oder backt einen [[Kuchen]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Brot</title>
    <ns>0</ns>
    <id>111</id>
    <revision>
      <id>1111</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="188" xml:space="preserve">'''Brot''' ist ein [[Lebensmittel]], das man aus [[Mehl]], Wasser und [[Salz]] im Ofen backt. Man isst Brot mit [[Butter]], [[Käse]], [[Wurst]] oder [[Honig]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Mehl</title>
    <ns>0</ns>
    <id>112</id>
    <revision>
      <id>1112</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="145" xml:space="preserve">'''Mehl''' ist fein gemahlenes Getreide, meist Weizen, seltener [[Reis]]. Aus Mehl backt man [[Brot]] und [[Kuchen]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Kuchen</title>
    <ns>0</ns>
    <id>113</id>
    <revision>
      <id>1113</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="196" xml:space="preserve">Einen '''Kuchen''' backt man aus [[Mehl]], [[Zucker]], [[Butter]] und [[Ei]]. Er schmeckt süß, oft nach [[Schokolade]] oder [[Apfel]], und man trinkt dazu [[Kaffee]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Milch</title>
    <ns>0</ns>
    <id>114</id>
    <revision>
      <id>1114</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="199" xml:space="preserve">'''Milch''' ist ein weißes Getränk und [[Lebensmittel]], meist vom [[Rind]]. Aus Milch macht man [[Butter]] und [[Käse]], und man trinkt sie im [[Kaffee]] oder [[Tee]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Käse</title>
    <ns>0</ns>
    <id>115</id>
    <revision>
      <id>1115</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="163" xml:space="preserve">'''Käse''' ist ein [[Lebensmittel]] aus [[Milch]] und [[Salz]], das lange reift. Man isst Käse auf [[Brot]] und trinkt dazu [[Wein]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Butter</title>
    <ns>0</ns>
    <id>116</id>
    <revision>
      <id>1116</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="149" xml:space="preserve">'''Butter''' ist das Fett der [[Milch]]. Man isst Butter auf [[Brot]], brät darin ein [[Ei]] und backt damit [[Kuchen]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Ei</title>
    <ns>0</ns>
    <id>117</id>
    <revision>
      <id>1117</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="155" xml:space="preserve">Das '''Ei''' vom [[Huhn]] ist ein [[Lebensmittel]]. Man kocht es in Wasser, brät es in [[Butter]] oder backt damit [[Kuchen]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Fleisch</title>
    <ns>0</ns>
    <id>118</id>
    <revision>
      <id>1118</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="203" xml:space="preserve">'''Fleisch''' ist ein [[Lebensmittel]], meist vom [[Schwein]] oder [[Rind]]. Man brät es mit [[Salz]], isst es mit [[Kartoffel]]n und [[Gemüse]] oder macht daraus [[Wurst]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Wurst</title>
    <ns>0</ns>
    <id>119</id>
    <revision>
      <id>1119</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="159" xml:space="preserve">'''Wurst''' ist ein [[Lebensmittel]] aus [[Fleisch]], [[Salz]] und Gewürzen. Man isst Wurst mit [[Brot]] und trinkt dazu [[Bier]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Suppe</title>
    <ns>0</ns>
    <id>120</id>
    <revision>
      <id>1120</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="163" xml:space="preserve">Eine '''Suppe''' kocht man aus Wasser, [[Gemüse]], [[Fleisch]] und [[Salz]]. Man isst die Suppe heiß, oft mit [[Brot]] oder [[Reis]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Gemüse</title>
    <ns>0</ns>
    <id>121</id>
    <revision>
      <id>1121</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="196" xml:space="preserve">'''Gemüse''' nennt man Pflanzen, die man kocht oder roh isst, etwa die [[Tomate]]. Wie [[Obst]] ist Gemüse ein gesundes [[Lebensmittel]] und gehört in die [[Suppe]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Kartoffel</title>
    <ns>0</ns>
    <id>122</id>
    <revision>
      <id>1122</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="193" xml:space="preserve">Die '''Kartoffel''' ist ein [[Lebensmittel]], das unter der Erde wächst. Man kocht Kartoffeln mit [[Salz]] und isst sie wie [[Reis]] zu [[Fleisch]] und [[Gemüse]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Tomate</title>
    <ns>0</ns>
    <id>123</id>
    <revision>
      <id>1123</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="170" xml:space="preserve">Die '''Tomate''' ist ein rotes [[Gemüse]] und mit der [[Kartoffel]] verwandt. Man isst Tomaten roh mit [[Käse]] oder kocht daraus [[Suppe]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Reis</title>
    <ns>0</ns>
    <id>124</id>
    <revision>
      <id>1124</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="173" xml:space="preserve">'''Reis''' ist ein Getreide und das wichtigste [[Lebensmittel]] in Asien. Man kocht Reis in Wasser und isst ihn mit [[Gemüse]] oder [[Fleisch]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Obst</title>
    <ns>0</ns>
    <id>125</id>
    <revision>
      <id>1125</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="163" xml:space="preserve">'''Obst''' nennt man süße Früchte wie den [[Apfel]]. Obst enthält [[Zucker]] und ist wie [[Gemüse]] ein gesundes [[Lebensmittel]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Apfel</title>
    <ns>0</ns>
    <id>126</id>
    <revision>
      <id>1126</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="176" xml:space="preserve">Der '''Apfel''' ist ein rundes [[Obst]], das am Baum wächst. Man isst den Apfel roh, presst daraus Saft oder backt mit [[Zucker]] einen [[Kuchen]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Zucker</title>
    <ns>0</ns>
    <id>127</id>
    <revision>
      <id>1127</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="179" xml:space="preserve">'''Zucker''' ist ein weißes [[Lebensmittel]], das süß schmeckt wie [[Honig]]. Man gibt Zucker in [[Kuchen]], [[Schokolade]], [[Kaffee]] und [[Tee]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Salz</title>
    <ns>0</ns>
    <id>128</id>
    <revision>
      <id>1128</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="191" xml:space="preserve">'''Salz''' ist ein weißes Gewürz aus dem Meer oder aus dem Berg. Man gibt Salz in die [[Suppe]] und ins [[Brot]], und es macht [[Fleisch]] und [[Käse]] haltbar.

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Honig</title>
    <ns>0</ns>
    <id>129</id>
    <revision>
      <id>1129</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="173" xml:space="preserve">'''Honig''' ist ein süßes [[Lebensmittel]], das die [[Biene]] macht. Man isst Honig auf [[Brot]] oder gibt ihn statt [[Zucker]] in den [[Tee]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Schokolade</title>
    <ns>0</ns>
    <id>130</id>
    <revision>
      <id>1130</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="161" xml:space="preserve">'''Schokolade''' ist ein süßes [[Lebensmittel]] aus Kakao, [[Zucker]] und oft [[Milch]]. Man isst sie als Tafel oder im [[Kuchen]].

[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
  <page>
    <title>Kaffee</title>
    <ns>0</ns>
    <id>131</id>
    <revision>
      <id>1131</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="170" xml:space="preserve">'''Kaffee''' ist ein heißes Getränk aus gerösteten Bohnen. Man trinkt Kaffee wie [[Tee]] mit [[Milch]] und [[Zucker]] und isst dazu [[Kuchen]].

[[Kategorie:Getränk]]</text>
    </revision>
  </page>
  <page>
    <title>Tee</title>
    <ns>0</ns>
    <id>132</id>
    <revision>
      <id>1132</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="160" xml:space="preserve">'''Tee''' ist ein heißes Getränk aus Blättern. Er macht wach wie [[Kaffee]]. Man trinkt Tee mit [[Zucker]], [[Honig]] oder [[Milch]].

[[Kategorie:Getränk]]</text>
    </revision>
  </page>
  <page>
    <title>Bier</title>
    <ns>0</ns>
    <id>133</id>
    <revision>
      <id>1133</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="165" xml:space="preserve">'''Bier''' ist ein Getränk aus Wasser, Malz und Hopfen. Es enthält weniger Alkohol als [[Wein]]. Man trinkt Bier zu [[Brot]] und [[Wurst]].

[[Kategorie:Getränk]]</text>
    </revision>
  </page>
  <page>
    <title>Wein</title>
    <ns>0</ns>
    <id>134</id>
    <revision>
      <id>1134</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="174" xml:space="preserve">'''Wein''' ist ein Getränk aus Trauben, deren [[Zucker]] zu Alkohol wird. Man trinkt Wein wie [[Bier]] zum Essen, etwa zu [[Käse]] oder [[Fleisch]].

[[Kategorie:Getränk]]</text>
    </revision>
  </page>
  <page>
    <title>Wissenschaft</title>
    <ns>0</ns>
    <id>135</id>
    <revision>
      <id>1135</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="225" xml:space="preserve">Die '''Wissenschaft''' sucht die [[Ursache]]n der Dinge. Sie stellt eine [[Theorie]] auf und prüft sie im [[Experiment]]. [[Physik]], [[Chemie]] und [[Biologie]] sind Wissenschaften von der Natur.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Ursache</title>
    <ns>0</ns>
    <id>136</id>
    <revision>
      <id>1136</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="265" xml:space="preserve">Eine '''Ursache''' ist das, was eine [[Wirkung]] hervorbringt, also der Grund für ein Ereignis. Die [[Wissenschaft]] findet die Ursache durch ein [[Experiment]]. In der [[Physik]] ist eine [[Kraft]] die Ursache für jede Beschleunigung.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Wirkung</title>
    <ns>0</ns>
    <id>137</id>
    <revision>
      <id>1137</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="192" xml:space="preserve">Eine '''Wirkung''' ist die Folge einer [[Ursache]]. Im [[Experiment]] ändert man die Ursache und misst die Wirkung, und eine [[Theorie]] erklärt den Zusammenhang.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Theorie</title>
    <ns>0</ns>
    <id>138</id>
    <revision>
      <id>1138</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="205" xml:space="preserve">Eine '''Theorie''' erklärt in der [[Wissenschaft]], wie [[Ursache]] und [[Wirkung]] zusammenhängen. Sie nutzt oft die [[Mathematik]] und muss sich im [[Experiment]] bewähren.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Experiment</title>
    <ns>0</ns>
    <id>139</id>
    <revision>
      <id>1139</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="184" xml:space="preserve">Ein '''Experiment''' ist ein Versuch, der eine [[Theorie]] prüft. In [[Physik]] und [[Chemie]] misst man im Labor, welche [[Wirkung]] eine [[Ursache]] hat.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Physik</title>
    <ns>0</ns>
    <id>140</id>
    <revision>
      <id>1140</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="200" xml:space="preserve">Die '''Physik''' ist die [[Wissenschaft]] von [[Kraft]], [[Energie]] und Materie. Sie beschreibt das [[Licht]], das [[Atom]] und die [[Gravitation]] mit der [[Mathematik]].

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Chemie</title>
    <ns>0</ns>
    <id>141</id>
    <revision>
      <id>1141</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="219" xml:space="preserve">Die '''Chemie''' ist die [[Wissenschaft]] von den Stoffen. Sie erforscht im [[Experiment]], wie sich [[Atom]]e zu einem [[Molekül]] verbinden, und steht zwischen [[Physik]] und [[Biologie]].

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Biologie</title>
    <ns>0</ns>
    <id>142</id>
    <revision>
      <id>1142</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="183" xml:space="preserve">Die '''Biologie''' ist die [[Wissenschaft]] vom Leben. Sie erforscht jede Pflanze und jedes [[Tier]] und mit der [[Chemie]] die [[Molekül]]e in der Zelle.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Mathematik</title>
    <ns>0</ns>
    <id>143</id>
    <revision>
      <id>1143</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="200" xml:space="preserve">Die '''Mathematik''' ist die [[Wissenschaft]] von Zahlen und Formen. Sie braucht kein [[Experiment]], sondern Beweise. Jede [[Theorie]] der [[Physik]] nutzt die Mathematik.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Astronomie</title>
    <ns>0</ns>
    <id>144</id>
    <revision>
      <id>1144</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="198" xml:space="preserve">Die '''Astronomie''' ist die [[Wissenschaft]] von den Sternen. Sie misst das [[Licht]] von [[Sonne]], [[Mond]] und [[Planet]]en und erklärt ihre Bahn mit der [[Physik]].

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Energie</title>
    <ns>0</ns>
    <id>145</id>
    <revision>
      <id>1145</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="204" xml:space="preserve">'''Energie''' ist in der [[Physik]] die Fähigkeit, mit einer [[Kraft]] Arbeit zu leisten. Wärme und [[Licht]] sind Formen der Energie, und die meiste kommt von der [[Sonne]].

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Kraft</title>
    <ns>0</ns>
    <id>146</id>
    <revision>
      <id>1146</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="197" xml:space="preserve">Eine '''Kraft''' ist in der [[Physik]] die [[Ursache]] dafür, dass ein Körper seine Bewegung ändert. Die [[Gravitation]] ist eine Kraft, der [[Auftrieb]] eine andere.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitation</title>
    <ns>0</ns>
    <id>147</id>
    <revision>
      <id>1147</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="221" xml:space="preserve">Die '''Gravitation''' ist die [[Kraft]], mit der sich Massen anziehen. Sie hält den [[Mond]] und jeden [[Planet]]en auf seiner Bahn. [[Albert Einstein]] schuf eine [[Theorie]] der Gravitation.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Licht</title>
    <ns>0</ns>
    <id>148</id>
    <revision>
      <id>1148</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="187" xml:space="preserve">'''Licht''' ist [[Energie]], die das Auge sieht. Die [[Sonne]] strahlt Licht aus, und ein [[Atom]] kann es aufnehmen. Nach der [[Physik]] ist nichts schneller.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Atom</title>
    <ns>0</ns>
    <id>149</id>
    <revision>
      <id>1149</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="171" xml:space="preserve">Ein '''Atom''' besteht aus einem Kern und Elektronen. Die [[Physik]] erforscht seine [[Energie]], die [[Chemie]] seine Bindung im [[Molekül]].

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Molekül</title>
    <ns>0</ns>
    <id>150</id>
    <revision>
      <id>1150</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="171" xml:space="preserve">Ein '''Molekül''' besteht aus mehreren [[Atom]]en. Die [[Chemie]] erforscht, wie Moleküle entstehen und wie viel [[Energie]] dabei frei wird.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Sonne</title>
    <ns>0</ns>
    <id>151</id>
    <revision>
      <id>1151</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="157" xml:space="preserve">Die '''Sonne''' ist der Stern, der uns [[Licht]] und [[Energie]] gibt. Ihre [[Gravitation]] hält acht [[Planet]]en auf der Bahn.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Mond</title>
    <ns>0</ns>
    <id>152</id>
    <revision>
      <id>1152</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="164" xml:space="preserve">Der '''Mond''' kreist um die Erde und leuchtet im [[Licht]] der [[Sonne]]. Seine [[Gravitation]] ist die [[Ursache]] für Ebbe und Flut.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Planet</title>
    <ns>0</ns>
    <id>153</id>
    <revision>
      <id>1153</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="173" xml:space="preserve">Ein '''Planet''' kreist um einen Stern wie die [[Sonne]]. Die Erde ist ein Planet mit einem [[Mond]]. Die [[Astronomie]] kennt Tausende Planeten.

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Albert Einstein</title>
    <ns>0</ns>
    <id>154</id>
    <revision>
      <id>1154</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="182" xml:space="preserve">'''Albert Einstein''' war ein Physiker aus Ulm. Einstein veränderte die [[Physik]] mit seiner [[Theorie]] von [[Licht]], [[Energie]] und [[Gravitation]].

[[Kategorie:Wissenschaft]]</text>
    </revision>
  </page>
  <page>
    <title>Flügel</title>
    <ns>0</ns>
    <id>155</id>
    <revision>
      <id>1155</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="141" xml:space="preserve">'''Flügel''' steht für:
* [[Tragfläche]], den Flügel von einem Flugzeug
* [[Klavier]] in großer, liegender Bauform

{{Begriffsklärung}}</text>
    </revision>
  </page>
  <page>
    <title>Haushund</title>
    <ns>0</ns>
    <id>156</id>
    <redirect title="Hund" />
    <revision>
      <id>1156</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="23" xml:space="preserve">#WEITERLEITUNG [[Hund]]</text>
    </revision>
  </page>
  <page>
    <title>Hauskatze</title>
    <ns>0</ns>
    <id>157</id>
    <redirect title="Katze" />
    <revision>
      <id>1157</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="24" xml:space="preserve">#WEITERLEITUNG [[Katze]]</text>
    </revision>
  </page>
  <page>
    <title>Kuh</title>
    <ns>0</ns>
    <id>158</id>
    <redirect title="Rind" />
    <revision>
      <id>1158</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="23" xml:space="preserve">#WEITERLEITUNG [[Rind]]</text>
    </revision>
  </page>
  <page>
    <title>Cöln</title>
    <ns>0</ns>
    <id>159</id>
    <redirect title="Köln" />
    <revision>
      <id>1159</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="24" xml:space="preserve">#WEITERLEITUNG [[Köln]]</text>
    </revision>
  </page>
  <page>
    <title>Tragflügel</title>
    <ns>0</ns>
    <id>160</id>
    <redirect title="Tragfläche" />
    <revision>
      <id>1160</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="30" xml:space="preserve">#WEITERLEITUNG [[Tragfläche]]</text>
    </revision>
  </page>
  <page>
    <title>Helikopter</title>
    <ns>0</ns>
    <id>161</id>
    <redirect title="Hubschrauber" />
    <revision>
      <id>1161</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="31" xml:space="preserve">#WEITERLEITUNG [[Hubschrauber]]</text>
    </revision>
  </page>
  <page>
    <title>Violine</title>
    <ns>0</ns>
    <id>162</id>
    <redirect title="Geige" />
    <revision>
      <id>1162</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="24" xml:space="preserve">#WEITERLEITUNG [[Geige]]</text>
    </revision>
  </page>
  <page>
    <title>Schwerkraft</title>
    <ns>0</ns>
    <id>163</id>
    <redirect title="Gravitation" />
    <revision>
      <id>1163</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="30" xml:space="preserve">#WEITERLEITUNG [[Gravitation]]</text>
    </revision>
  </page>
  <page>
    <title>Mozart</title>
    <ns>0</ns>
    <id>164</id>
    <redirect title="Wolfgang Amadeus Mozart" />
    <revision>
      <id>1164</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="42" xml:space="preserve">#WEITERLEITUNG [[Wolfgang Amadeus Mozart]]</text>
    </revision>
  </page>
  <page>
    <title>Beethoven</title>
    <ns>0</ns>
    <id>165</id>
    <redirect title="Ludwig van Beethoven" />
    <revision>
      <id>1165</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="39" xml:space="preserve">#WEITERLEITUNG [[Ludwig van Beethoven]]</text>
    </revision>
  </page>
  <page>
    <title>Einstein</title>
    <ns>0</ns>
    <id>166</id>
    <redirect title="Albert Einstein" />
    <revision>
      <id>1166</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="34" xml:space="preserve">#WEITERLEITUNG [[Albert Einstein]]</text>
    </revision>
  </page>
  <page>
    <title>Kategorie:Haustier</title>
    <ns>14</ns>
    <id>167</id>
    <revision>
      <id>1167</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="18" xml:space="preserve">[[Kategorie:Tier]]</text>
    </revision>
  </page>
  <page>
    <title>Kategorie:Stadt</title>
    <ns>14</ns>
    <id>168</id>
    <revision>
      <id>1168</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="24" xml:space="preserve">[[Kategorie:Geographie]]</text>
    </revision>
  </page>
  <page>
    <title>Kategorie:Land</title>
    <ns>14</ns>
    <id>169</id>
    <revision>
      <id>1169</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="24" xml:space="preserve">[[Kategorie:Geographie]]</text>
    </revision>
  </page>
  <page>
    <title>Kategorie:Komponist</title>
    <ns>14</ns>
    <id>170</id>
    <revision>
      <id>1170</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="19" xml:space="preserve">[[Kategorie:Musik]]</text>
    </revision>
  </page>
  <page>
    <title>Kategorie:Getränk</title>
    <ns>14</ns>
    <id>171</id>
    <revision>
      <id>1171</id>
      <timestamp>2027-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="26" xml:space="preserve">[[Kategorie:Lebensmittel]]</text>
    </revision>
  </page>
</mediawiki>
