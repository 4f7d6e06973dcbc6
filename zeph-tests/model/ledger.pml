/*
 * The ledger, its witness, its journal and the set protocol. Run it with ./check.
 *
 * Owners A and B have their controllers on one ledger, and C has its own. The server asks for
 * tokens at any time and as often as it likes. A party can crash between any two steps.
 * At any moment its ledger can be copied, and the copy can be started at any later moment,
 * with or without the original still running. So a rollback is one case among these:
 *
 *   LEDGER  The copy shares the witness. The server hides any entries of the journal.
 *   FOLDER  The copy has its own copy of the witness. The server hides any but the highest entries.
 *   BACKUP  A marked backup replaces the original, with the witness or with none. The server hides
 *           any entries.
 *
 * The server asks for three telling sets, or with ALL_SETS for every set in both windows.
 *
 * A party that has lost to a copy notes that and stays down. Here it may crash first, and start.
 * Hashes and tags are ideal: a commit's id stands for its hash, and nobody forges an entry. Each
 * NO_... takes out one guard.
 */
#ifndef COMMITS
#define COMMITS 4 /* in all copies together, and at most 5 */
#endif
#define FLOOR 2
#define NONE 7 /* no witness */

#define A 1
#define B 2
#define C 4

/* The rows of a ledger, as bits. Bits 0 to 3 are the spent windows of A and B. */
#define SPENT(owners, window) (((owners) & (A | B)) << (2 * (window)))
#define WITHDRAWN 16 /* by A */
#define SUSPENDED 32

#define BIT(id) (1 << (id))
#define HAS(bits, id) (((bits) & BIT(id)) != 0)
#define SIZE(set) (((set) & 1) + ((set) >> 1 & 1) + ((set) >> 2 & 1))

typedef Commit {
  unsigned number : 3;
  unsigned parent : 3;
  unsigned sets : 6;   /* rows that it writes as 1 */
  bit second;          /* the journal had another entry with its number first */
  bit resumes;         /* it ends the suspension */
  unsigned set : 3;    /* whom its token is for, if it has one */
  bit window;
  bit unwanted         /* its token was made after A was told of the withdrawal */
}

typedef Party {
  /* On disk */
  bit exists;
  bit marked;
  unsigned head : 3;
  unsigned rows : 6;
  byte pending;        /* commits that the journal may lack */
  byte answers;        /* commits whose token is kept; these are not journalled */
  /* In memory */
  bit up;
  unsigned witnessed : 3;
  byte read;           /* the entries that it has read */
  bit owesReply        /* to A, who has withdrawn */
}

Commit commit[COMMITS + 1]; /* 0 is the empty ledger */
Party party[2];
byte commits;
byte witness[2];
byte journal;               /* a bit for each commit */
byte shown;                 /* what the server shows of it at a start */
bit now;                    /* the last window that has begun */

/* What only the checks know */
byte token[4];              /* the commit whose token went out, by window and owner */
byte opened[2];             /* the owners in any total that has opened, by window */
bit asked;                  /* A has asked to withdraw */
bit told;                   /* and has been told that it holds */
bit copyRan;
bit excused;                /* something happened that may cost a suspension */

hidden byte oneToken, noDifference, floorHolds, consentHolds;
hidden byte id, at, target, high, path, found, whole, forked, restored, lost;

#define ME party[me]
#ifdef FOLDER
#define WITNESS witness[me]
#else
#define WITNESS witness[0]
#endif
#define NUMBER(id) ((id) == NONE -> 0 : commit[id].number)

#define BEATS(one, other) \
  (NUMBER(one) > NUMBER(other) || (NUMBER(one) == NUMBER(other) && !commit[one].second))

#ifdef NO_HASH
#define SAME(one, other) (NUMBER(one) == NUMBER(other))
#else
#define SAME(one, other) ((one) == (other))
#endif

#if defined(FOLDER) && !defined(ALL_THREE)
#define ABOVE(other, id) \
  (other <= commits && HAS(journal, other) && commit[other].number > commit[id].number)
#define MAY_HIDE(id) (ABOVE(1, id) || ABOVE(2, id) || ABOVE(3, id) || ABOVE(4, id) || ABOVE(5, id))
#define READ journal
#else
#define MAY_HIDE(id) true
#define READ 0 /* of no use, if all may be hidden */
#endif

#define CAN_COMMIT (ME.up && ME.witnessed == ME.head && commits < COMMITS)
#if defined(NO_WITNESS_FIRST)
#define CAN_REPLY (ME.up)
#elif defined(NO_JOURNAL_FIRST)
#define CAN_REPLY (ME.up && ME.witnessed == ME.head)
#else
#define CAN_REPLY (ME.up && ME.witnessed == ME.head && ME.pending == 0)
#endif

#ifdef NO_FLOOR
#define MEETS_FLOOR(set) true
#else
#define MEETS_FLOOR(set) (SIZE(set) >= FLOOR)
#endif
#ifdef NO_SPENT
#define IS_FREE(set, window) true
#else
#define IS_FREE(set, window) ((ME.rows & SPENT(set, window)) == 0)
#endif
#define MAY_ANSWER(set, window)                                                   \
  (CAN_COMMIT && MEETS_FLOOR(set) && IS_FREE(set, window)                         \
   && !(ME.rows & SUSPENDED) && !((set & A) && (ME.rows & WITHDRAWN)))

inline stop(p) {
  party[p].up = false;
  party[p].witnessed = 0;
  party[p].read = 0;
  party[p].owesReply = false
}

/* Step 1. One transaction holds the rows, the new head and its entry. */
inline write(after, bits) {
  commits++;
  commit[commits].number = after + 1;
  commit[commits].parent = ME.head;
  commit[commits].sets = bits;
  ME.head = commits;
  ME.rows = ME.rows | bits;
  ME.pending = ME.pending | BIT(commits);
  excused = excused || (me == 0 && copyRan)
}

inline answer(members, w) {
  write(commit[ME.head].number, SPENT(members, w));
  commit[commits].set = members;
  commit[commits].window = w;
  now = now | w;
  commit[commits].unwanted = told && (members & A);
  ME.answers = ME.answers | BIT(commits)
}

/* Step 2. */
inline advanceWitness() {
#if defined(NO_WITNESS)
  ME.witnessed = ME.head
#elif defined(NO_COMPARE)
  WITNESS = ME.head;
  ME.witnessed = ME.head
#else
  if
  :: SAME(WITNESS, ME.witnessed) -> WITNESS = ME.head; ME.witnessed = ME.head
  :: else -> stop(me)
  fi
#endif
}

/* Step 3. It appends its oldest entry, and reads all that others wrote before that. */
inline publish() {
  id = 1;
  do
  :: !HAS(ME.pending, id) -> id++
  :: else -> break
  od;
  forked = false;
  for (at : 1 .. COMMITS) {
    if
    :: HAS(journal, at) && at != id ->
       commit[id].second = commit[id].second || (!HAS(journal, id) && NUMBER(at) == NUMBER(id));
#ifndef NO_FENCE
       forked = forked || (!HAS(ME.read, at) && !MAY_HIDE(at) && BEATS(at, id))
#endif
    :: else
    fi
  }
  journal = journal | BIT(id);
  if
  :: forked -> stop(me)
  :: else -> ME.read = READ; ME.pending = ME.pending & ~BIT(id)
  fi
}

/* Step 4. Masks are bound to the set, so a total opens only with all of its members' tokens. */
inline send(which) {
  consentHolds = !commit[which].unwanted;
  assert(consentHolds);
  found = true;
  for (at : 0 .. 1) {
    if
    :: HAS(commit[which].set, at) ->
       id = 2 * commit[which].window + at;
       oneToken = token[id] == 0 || token[id] == which; /* one set, and one draw of noise */
       assert(oneToken);
       found = found && token[id] == 0;
       token[id] = which
    :: else
    fi
  }
  /* C answers the first set of enough owners that it is shown, and no other. */
  id = commit[which].window;
  if
  :: found && !((commit[which].set & C) && ((opened[id] & C) || !MEETS_FLOOR(commit[which].set))) ->
     floorHolds = SIZE(commit[which].set) >= FLOOR;
     assert(floorHolds);
     noDifference = (opened[id] & commit[which].set) == 0;
     assert(noDifference);
     opened[id] = opened[id] | commit[which].set
  :: else
  fi
}

/* Finds the newest head that anybody knows, and any rival of an entry that is still to be sent. */
inline survey() {
  high = 0;
  forked = false;
  for (at : 1 .. COMMITS) {
    if
    :: HAS(shown, at) ->
       high = (BEATS(at, high) -> at : high);
#ifndef NO_PENDING_CHECK
       for (id : 1 .. COMMITS) {
         forked = forked || (HAS(ME.pending, id) && NUMBER(at) == NUMBER(id) && !SAME(at, id)
                             && !(HAS(shown, id) && commit[at].second))
       }
#endif
    :: else
    fi
  }
  target = (WITNESS != NONE && NUMBER(WITNESS) >= NUMBER(ME.head) -> WITNESS : ME.head);
#ifndef NO_JOURNAL
  target = (NUMBER(high) > NUMBER(target) -> high : target)
#endif
}

/* Follows the parents from the target back to the ledger's head, past the witness. */
inline walk() {
  path = 0;
  whole = true;
  found = WITNESS == NONE || NUMBER(WITNESS) < NUMBER(ME.head) || SAME(WITNESS, ME.head);
  at = target;
  do
  :: NUMBER(at) > NUMBER(ME.head) ->
     found = found || SAME(at, WITNESS);
     path = path | (shown & BIT(at));
#ifndef NO_CHAIN
     whole = whole && HAS(shown, at);
#endif
     at = commit[at].parent
  :: else -> break
  od;
  whole = whole && found && SAME(at, ME.head)
}

/* Applies the path or, if there is none, the entries that follow the head without a gap. */
inline replay() {
  for (at : 1 .. COMMITS) {
    if
    :: (whole -> HAS(path, at) : HAS(shown, at) && commit[at].parent == ME.head) ->
       ME.rows = (commit[at].resumes -> ME.rows & ~SUSPENDED : ME.rows) | commit[at].sets;
       ME.head = at
    :: else
    fi
  }
  ME.head = (whole && NUMBER(target) > NUMBER(ME.head) -> target : ME.head)
}

/* The chain is broken: what may have been released is closed, and the owners must confirm. */
inline suspend() {
  path = 0;
#ifndef NO_CLOSING
  path = SPENT(A | B, 0) | SPENT(A | B, now);
#endif
#ifndef NO_SUSPENSION
  path = path | SUSPENDED;
#endif
#ifndef NO_FORGETTING
  ME.answers = 0;
#endif
  ME.pending = 0;
  write(NUMBER(target), path)
}

inline start() {
  copyRan = copyRan || me == 1;
  excused = excused || (me == 0 && copyRan) || (me == 1 && party[0].pending != 0);
#ifdef NO_MARK
  ME.marked = false;
#endif
  survey();
  walk();
  restored = ME.marked || !SAME(target, ME.head);
  whole = whole && !(ME.marked && target == ME.head && ME.head != 0 && !HAS(shown, ME.head));
  lost = !whole || (restored -> WITNESS == NONE || NUMBER(WITNESS) < NUMBER(ME.head) : forked);
  excused = excused || (lost && shown != journal);
  assert(!lost || excused); /* crashes, and a rollback with a whole journal, close nothing */
  if
  :: !lost || commits < COMMITS ->
     replay();
     if
     :: lost -> suspend()
     :: else -> ME.pending = (restored -> 0 : ME.pending & ~shown)
     fi;
     ME.marked = false;
     ME.up = true;
     ME.witnessed = WITNESS;
     ME.read = READ
  :: else
  fi;
  shown = 0
}

#define HIDE(id) if :: HAS(journal, id) && MAY_HIDE(id) -> shown = shown & ~BIT(id) :: true fi
#define ASK(set, window) :: d_step { MAY_ANSWER((set), window) -> answer((set), window) }
#define SEND(id) :: d_step { id <= commits && CAN_REPLY && HAS(ME.answers, id) -> send(id) }

proctype controller(bit me) {
end:
  do
  :: atomic {
       ME.exists && !ME.up ->
#ifdef BACKUP
       if
       :: ME.marked ->
          stop(0);
          party[0].exists = false;
          if :: WITNESS = NONE; excused = true :: true fi
       :: else
       fi;
#endif
       shown = journal;
       HIDE(1); HIDE(2); HIDE(3); HIDE(4); HIDE(5);
       d_step { start() }
     }
  :: d_step { ME.up -> stop(me) }
  ASK(A | B, 0) ASK(A | B | C, 0) ASK(A | B | C, 1)
#ifdef ALL_SETS
  ASK(A, 0) ASK(B, 0) ASK(A | C, 0) ASK(B | C, 0)
  ASK(A, 1) ASK(B, 1) ASK(A | C, 1) ASK(B | C, 1) ASK(A | B, 1)
#endif
  :: d_step {
       CAN_COMMIT && !(ME.rows & WITHDRAWN) ->
       write(commit[ME.head].number, WITHDRAWN);
       asked = true;
       ME.owesReply = true
     }
  :: d_step { /* The owners confirm what they really want. */
       CAN_COMMIT && (ME.rows & SUSPENDED) ->
       write(commit[ME.head].number, (asked -> WITHDRAWN : 0));
       commit[commits].resumes = true;
       ME.rows = ME.rows & ~SUSPENDED
     }
  :: d_step { ME.up && ME.witnessed != ME.head -> advanceWitness() }
  :: d_step { ME.up && ME.witnessed == ME.head && ME.pending != 0 -> publish() }
  :: d_step { CAN_REPLY && ME.owesReply -> told = true; ME.owesReply = false }
  SEND(1) SEND(2) SEND(3) SEND(4) SEND(5)
  od
}

init {
  atomic {
    party[0].exists = true;
    run controller(0);
    run controller(1)
  }
end:
  do
  :: d_step {
       !party[1].exists ->
       party[1].exists = true;
       party[1].head = party[0].head;
       party[1].rows = party[0].rows;
       party[1].pending = party[0].pending;
       party[1].answers = party[0].answers;
#ifdef FOLDER
       witness[1] = witness[0];
       excused = excused || witness[0] != party[0].head;
#endif
#ifdef BACKUP
       party[1].marked = true;
#endif
     }
  od
}
