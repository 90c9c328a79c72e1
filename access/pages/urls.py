from django.contrib.auth.views import LogoutView
from django.urls import path

from access.pages import account, people, signing_in, tokens

urlpatterns = [
    path("sign-in", signing_in.SignIn.as_view(), name="sign_in"),
    path("sign-out", LogoutView.as_view(next_page="sign_in"), name="sign_out"),
    path("setup/account", signing_in.first_account, name="first_account"),
    path("join", signing_in.accept, name="join"),
    path("panels/tokens", tokens.tokens, name="tokens"),
    path("account", account.account, name="account"),
    path("account/llm", account.llm_consent, name="llm_consent"),
    path("account/offer", account.answer_offer, name="answer_offer"),
    path("people", people.people, name="people"),
    path("people/<int:pk>", people.change, name="change_person"),
    path("people/<int:pk>/remove", people.remove, name="remove_person"),
    path("people/exports/<int:pk>", people.final_export, name="final_export"),
    path("people/hand-over", people.hand_over, name="hand_over"),
    path("people/stand-in", people.visit_stand_in, name="stand_in"),
]
