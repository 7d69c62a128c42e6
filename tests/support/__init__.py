"""All that test files share. They import it from here, and nothing from one another."""

from .agents import (
    NOTES,
    OLD_FACT,
    OLD_FACT_TASK,
    SETTINGS,
    agents_files,
    as_installed,
    home_of_format_5,
    json_at,
    send_prompt,
    set_json,
    write_file,
)
from .code import BY_ZONE, FEE_NOTE, FLAT, VERSION_NOTE
from .credentials import made_up
from .faults import HARMLESS, is_killed, sabotage, swap
from .formats import TODAY, asked, covered, fact, hook_text, nap_words, record, snapshot, tiles
from .home import Home, Result, wait_until
from .machines import SCALE, Machines
from .places import contents, exchange, in_project, is_in, later_start
from .projects import (
    SHOP,
    clone_of,
    go_to,
    holders,
    is_private,
    project,
    project_folder,
    session_in,
    stores_of,
    sync_all,
)
from .simulation.steps import simulate
from .simulation.world import World
from .source import FIXTURES, FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5, ROOT, SYSTEM_PATH, memo, restore
from .transcripts import add_to_session, learn_words, turn
