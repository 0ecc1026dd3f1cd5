"""The SAT solvers' own options, such as `chrono=0`, and the values that each takes.

PySAT passes any name and value on in silence, so the tables below say what exists. They are the
option tables of the solvers in python-sat, less the options for proofs, checking and printing, and
less `factor`, whose new variables would clash with an encoding's.
"""

from functools import cache

from models.errors import InputError

# A range, and then the options that have it.
_EVERY_CADICAL = """
-1..2e6 elimboundmax elimboundmin
0..1 arena arenacompact arenasort block bump bumpreason chronoalways chronoreusetrail compact
    condition cover decompose deduplicate eagersubsume elim elimands elimbackward elimequivs
    elimites elimlimited elimsubst elimxors flush forcephase inprocessing instantiate
    instantiateonce lucky minimize phase probe probehbr reduce restart restartreusetrail
    restoreflush reverse score shrinkreap shuffle shufflequeue shufflerandom shufflescores stabilize
    stabilizeonly subsume subsumelimited subsumestr ternary transred vivify walk walknonstable
    walkredundant
0..2 chrono restoreall target vivifyonce
0..3 shrink
0..1000 compactlim minimizedepth
0..1e4 elimprod elimsum ternarymaxadd
0..1e7 walkmineff
0..2e9 chronolevelim conditionmaxeff conditionmineff covermaxeff covermineff elimocclim radixsortlim
    reluctantmax seed subsumebinlim subsumeclslim subsumemaxeff subsumemineff subsumeocclim
    transredmaxeff transredmineff walkmaxeff
1..3 arenatype bumpreasondepth
1..16 decomposerounds ternaryrounds
1..512 elimrounds
1..1000 eagersubsumelim flushfactor
1..2e9 blockmaxclslim blockocclim compactint compactmin conditionint conditionmaxrat covermaxclslim
    elimint emagluefast emaglueslow emajump emalevel emasize ematrailfast ematrailslow flushint
    instantiateocclim reducetier1glue reducetier2glue rephaseint restartint ternaryocclim
2..27 elimxorlim
2..2e9 blockminclslim coverminclslim elimclslim instantiateclslim
10..100 reducetarget
500..1000 scorefactor
"""
_CADICAL_1 = """
0..1 rephase
0..100 restartmargin
0..1000 vivifyredeff
0..2e9 elimaxeff elimineff probemaxeff probemineff reluctant ternarymaxeff vivifymaxeff vivifymineff
1..16 proberounds
1..1e5 conditionreleff coverreleff elimreleff probereleff subsumereleff ternaryreleff transredreleff
    vivifyreleff walkreleff
1..2e9 probeint stabilizeint stabilizemaxint subsumeint ternarymineff
10..1e6 reduceint
101..2e9 stabilizefactor
"""
_CADICAL_1_9 = """
0..1 ilb ilbassumptions otfs vivifyinst
"""
_CADICAL_3 = """
0..1 congruence congruenceand congruencebinaries congruenceite congruencexor deduplicateallinit
    elimdef fastelim inprobing luckyassumptions luckyearly luckylate minimizeticks otfs
    preprocesslight randec randecfocused randecstable recomputetier reluctant sweep sweepcomplete
    sweepcountbinary sweeprand vivifycalctier vivifydemote vivifyflush vivifyinst vivifyirred
    vivifytier1 vivifytier2 vivifytier3 walkfullocc warmup
0..2 backbone ilb reduceopt rephase
0..4 incdecay
0..5 vivifyretry
0..25 restartmarginfocused restartmarginstable
0..100 probethresh sweepthresh ternarythresh tier1limit tier1minglue tier2limit tier2minglue
    vivifythresh vivifytier1eff
0..1e4 sweepeffort
0..1e5 backboneeffort backbonemaxrounds backbonerounds vivifyeffort
0..1e9 backbonethresh
0..2e9 elimdefticks elimmaxeff elimmineff preprocessinit randecint reluctantint sweepclauses
    sweepdepth sweepfliprounds sweepvars
1..100 elimdefcores vivifyirredeff vivifytier2eff vivifytier3eff
1..512 fastelimrounds
1..1000 fastelimbound
1..1e5 conditioneffort covereffort elimeffort probeeffort subsumeeffort ternaryeffort transredeffort
    walkeffort
1..1e6 reduceinit
1..5e6 congruencexorcounts
1..1e9 randeclength
1..2e9 bumpreasonlimit bumpreasonrate emadecisions fastelimocclim incdecayint inprobeint
    stabilizeinit sweepmaxdepth
2..31 congruencexorarity
2..1e6 reduceint
2..5e7 congruenceandarity
2..2e9 fastelimclslim randecinit sweepmaxclauses sweepmaxvars
10..2e9 vivifyschedmax
"""
_TABLES = {
    "cadical153": _EVERY_CADICAL + _CADICAL_1,
    "cadical195": _EVERY_CADICAL + _CADICAL_1 + _CADICAL_1_9,
    "cadical300": _EVERY_CADICAL + _CADICAL_3,
    "glucose42": "0..1 rnd-first-descent rnd-freq rnd-init-act rnd-pol  1..2e9 rnd-seed",
}
CONFIGURABLE_SOLVERS = tuple(_TABLES)
_FRACTIONS = ("rnd-freq",)
_SWITCHES = {"on": "1", "true": "1", "off": "0", "false": "0"}


@cache
def option_ranges(solver: str | None) -> dict[str, tuple[int, int]]:
    """The least and the greatest value of each of its options."""
    ranges, bounds = {}, (0, 0)
    for word in _TABLES.get(solver or "", "").split():
        low, dots, high = word.partition("..")
        if dots:
            bounds = int(low), int(float(high))
        else:
            ranges[word] = bounds
    return ranges


def read_setting(solver: str, name: str, text: str) -> int | float:
    low, high = option_ranges(solver)[name]
    try:
        value = float(_SWITCHES.get(text.lower(), text))
    except ValueError:
        value = float("nan")
    if not (low <= value <= high and (value.is_integer() or name in _FRACTIONS)):
        kind = "a number" if name in _FRACTIONS else "a whole number"
        raise InputError(f"{name} takes {kind} from {low:,} to {high:,}, not '{text}'")
    return int(value) if value.is_integer() else value
