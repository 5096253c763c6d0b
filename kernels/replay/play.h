/* Makes the calls of a list on generated data, and checks their answers. A wrong answer or an error ends the
 * job. */
#ifndef MINISCF_PLAY_H
#define MINISCF_PLAY_H

#include "kernels/replay/player.h"

/* The list must have passed list_check, and outlive the player. */
Player player_create(const List *list, bool safe_workspace);
Outcome player_play(Player *player, const ListLine *line);

/* Frees what the list has left, so that it can be played again. */
void player_rewind(Player *player);
void player_destroy(Player *player);

#endif
